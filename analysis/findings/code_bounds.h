/* What holds each function back. docs/functions.md gives the rules. */
#ifndef TACHO_FINDINGS_CODE_BOUNDS_H
#define TACHO_FINDINGS_CODE_BOUNDS_H

#include "model/report.h"

/* Of a core's peak in the function's own precision, or NAN. */
double code_share_of_peak(const struct code_row *row, const struct efficiency *efficiency);

/* The user does not compile the maths library, so it gets no bound: no remedy would apply. */
bool code_is_in_libm(const struct hot_function *function);

/* Sets the bound of every function, and says why where the hottest arithmetic has no counts. */
void code_bounds_judge(struct report *report);

#endif
