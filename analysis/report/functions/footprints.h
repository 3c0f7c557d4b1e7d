/* How much data a function or a loop works on, and whether its threads share cache lines.
 *
 * A rate cannot tell main memory from a slow loop in cache, but addresses can. A sample notes one
 * that was about to be used. The gaps between them, once sorted, add up to the size of the data, if
 * the widest are left out: those lie between one array and the next. */
#ifndef TACHO_REPORT_FUNCTIONS_FOOTPRINTS_H
#define TACHO_REPORT_FUNCTIONS_FOOTPRINTS_H

#include "model/report.h"

/* What one sample was about to use. An address may be 0. */
struct touch {
    uint64_t address, stored_address;
    uint32_t process, thread; /* the index in the report, and that in the process's record */
    bool leaves_gaps;         /* it steps through each cache line, and skips a part */
};

typedef LIST(struct touch) touch_list;

struct footprint {
    double bytes, shared_share;       /* see struct code_study */
    double far_samples, near_samples; /* see struct code_row */
};

/* Addresses compare only within a process, so the one with most speaks for all. It sorts them. */
struct footprint footprint_of(touch_list touches, const struct report *report);

/* An estimate of the bytes that these addresses are spread over. It sorts them. */
double footprint_bytes(uint64_t *addresses, size_t count);

#endif
