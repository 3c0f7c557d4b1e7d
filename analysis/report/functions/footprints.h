/* Whether the data that a function works on fits in the caches.
 *
 * A rate cannot tell main memory from a slow loop in cache, but addresses can. Each sample in
 * counted code notes one that was about to be used. The gaps between them, once sorted, add up to
 * the size of the data, if the widest are left out: those lie between one array and the next. */
#ifndef TACHO_REPORT_FUNCTIONS_FOOTPRINTS_H
#define TACHO_REPORT_FUNCTIONS_FOOTPRINTS_H

#include "read/recording.h"

struct footprint {
    double samples;
    double share_of_cache; /* that its threads have; NAN if the samples are too few */
};

/* One for each of the recording's pieces of counted code. The caller frees them. */
struct footprint *footprints_of(const struct recording *recording, double processes_on_host);

/* An estimate of the bytes that these addresses are spread over. It sorts them. */
double footprint_bytes(uint64_t *addresses, size_t count);

#endif
