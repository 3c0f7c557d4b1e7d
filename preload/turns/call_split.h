/* How a thread's running sums divide between hooked BLAS calls, whose arguments give their FLOPs,
 * and its own work. Resting code adds nothing to the sums, so in a bare turn the division follows
 * the time on each side of the hooks, at the rates that the two sides had while they were counted.
 */
#ifndef TACHO_TURNS_CALL_SPLIT_H
#define TACHO_TURNS_CALL_SPLIT_H

#include "turns/strata.h"

/* An interval, or a sum of the latest ones. Amounts are FLOPs. */
struct call_split {
    struct stratum own, in_calls;
};

void call_split_count(struct call_split *known, struct call_split interval);

/* The share of the interval's summed FLOPs that is the thread's own. This reads only its times. */
uint64_t call_split_own_share(const struct call_split *known, struct call_split interval);

/* Time alone cannot tell a kernel that only calls run from one that the program runs too. So where
 * calls take a part, this is the most that resting code can have added to the interval's own FLOPs.
 */
uint64_t call_split_most_own_flops(const struct call_split *known, struct call_split interval);

/* Whether much of it was on a side that has hardly been counted, so that the share is a guess. */
bool call_split_is_guess(const struct call_split *known, struct call_split interval);

#endif
