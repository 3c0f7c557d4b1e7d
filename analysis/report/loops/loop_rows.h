/* The report's loops and listings, from each hot function's code. */
#ifndef TACHO_REPORT_LOOPS_LOOP_ROWS_H
#define TACHO_REPORT_LOOPS_LOOP_ROWS_H

#include "report/loops/function_code.h"

/* `all` is the sum of all functions. Unless everything is wanted, it leaves out the loops that have
 * very little of its time and of its FLOPs, and hold none that has more. */
void loop_rows_add(struct report *report, const struct hot_function *function,
                   const struct function_code *code, const struct tally *all, bool everything,
                   double built_unix_s);

/* Puts the hottest first. */
void loop_rows_sort(struct report *report);

#endif
