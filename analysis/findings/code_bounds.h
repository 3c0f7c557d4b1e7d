/* What holds each loop and each function back. A function has the bound of the loops with most of
 * its time. That is the cause that causes/diagnosis.h finds, or else one that its rates show:
 *
 *   memory   its data is too large for the caches, and it streams that with little arithmetic
 *   cache    vector code with its data in cache, and more loads and stores than arithmetic
 *   compute  vector code with at least as much arithmetic as that, which keeps the units busy
 *   scalar   most of its FLOPs are not vectorised, and it does not stall
 *
 * Rates are all there is for a BLAS kernel, and for a record that has no graphs. */
#ifndef TACHO_FINDINGS_CODE_BOUNDS_H
#define TACHO_FINDINGS_CODE_BOUNDS_H

#include "model/report.h"

/* Of a core's peak in the function's own precision, or NAN. */
double code_share_of_peak(const struct code_row *row, const struct efficiency *efficiency);

/* The user does not compile the maths library, so it gets no bound: no remedy would apply. */
/* Of the cache or of the vector units, once it has its bound. */
bool code_is_near_limit(const struct report *report, const struct hot_function *function);

bool code_is_in_libm(const struct hot_function *function);

/* Sets the bound of every function and loop, and says why where the hottest arithmetic has no
 * counts. */
void code_bounds_judge(struct report *report);

#endif
