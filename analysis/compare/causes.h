/* What a comparison's change is put down to. */
#ifndef TACHO_COMPARE_CAUSES_H
#define TACHO_COMPARE_CAUSES_H

#include "compare/comparison.h"

/* The first three are the factors of a rate. */
enum cause { CAUSE_CLOCK, CAUSE_PER_CYCLE, CAUSE_ON_CPU, CAUSE_THREADS, CAUSE_HOSTS, CAUSE_NONE };

/* CAUSE_HOSTS or CAUSE_THREADS if their number differs, or else CAUSE_NONE. */
enum cause cause_in_size(const struct comparison *comparison);

/* Time is cycles over the clock and the CPUs busy. This is the one of those three that explains
 * most of the whole change, with FACTOR_PER_CYCLE for the cycles. It needs no FLOPs. */
enum factor cause_in_time(const struct comparison *comparison);

/* Of the functions and waits, the one with most of the change, if it has a good part; or NULL. */
const struct pair *cause_in_code(const struct comparison *comparison);

/* Whether most of the change is more or fewer cycles in functions with no arithmetic. Equal FLOPs
 * then do not show that the runs did the same work. */
bool cause_lies_outside_arithmetic(const struct comparison *comparison);

/* Of a change in the pair's rate. CAUSE_NONE within the noise, and for other work. */
enum cause cause_in_rate(const struct comparison *comparison, const struct pair *pair);

#endif
