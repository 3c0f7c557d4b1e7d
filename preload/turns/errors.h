/* The error of the estimates. Each counted turn is a test of them: it is estimated as a bare one
 * would be, and the estimate is held against the count. Those errors are taken to be independent,
 * and a doubt about the cost of counting to be common to all. All of this needs the global lock. */
#ifndef TACHO_TURNS_ERRORS_H
#define TACHO_TURNS_ERRORS_H

#include <stdint.h>

/* The FLOPs of what rests, in one counted turn. */
struct estimate_check {
    uint64_t predicted, counted;
    uint64_t timed; /* the part of the counted ones that has no progress point */
};

static inline void estimate_check_add(struct estimate_check *check, uint64_t predicted,
                                      uint64_t counted)
{
    check->predicted += predicted;
    check->counted += counted;
}

/* The ratio is that of the length of the bare turn before it to its own, and the doubt is
 * cost_doubt's. */
void errors_add(const struct estimate_check *check, uint64_t ratio, uint64_t doubt);

/* Of all estimated FLOPs so far, as a ratio, at 95%. */
uint32_t errors_total(void);

#endif
