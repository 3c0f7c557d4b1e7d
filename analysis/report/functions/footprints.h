/* Whether the data that a function or a loop works on fits in the caches.
 *
 * A rate cannot tell main memory from a slow loop in cache, but addresses can. Each sample in
 * counted code notes one that was about to be used. The gaps between them, once sorted, add up to
 * the size of the data, if the widest are left out: those lie between one array and the next. */
#ifndef TACHO_REPORT_FUNCTIONS_FOOTPRINTS_H
#define TACHO_REPORT_FUNCTIONS_FOOTPRINTS_H

#include "model/report.h"
#include "read/recording.h"

/* The addresses of one record. */
struct footprints {
    const struct recording *recording;
    double processes_on_host;
    LIST(struct access) accesses; /* by the address of their code */
    LIST(uint64_t) taken;
    struct pair_map threads; /* that those came from */
};

struct footprints footprints_open(const struct recording *recording, const struct report *report);
void footprints_close(struct footprints *footprints);

bool footprints_have_any(const struct footprints *footprints, uint64_t start, uint64_t end);

/* Takes those of some code, to be judged together. */
void footprints_take(struct footprints *footprints, uint64_t start, uint64_t end);

/* Adds their number to the first sum if their data is too large for the caches, or to the second if
 * it fits; and forgets them. */
void footprints_judge(struct footprints *footprints, double *far_samples, double *near_samples);

/* An estimate of the bytes that these addresses are spread over. It sorts them. */
double footprint_bytes(uint64_t *addresses, size_t count);

#endif
