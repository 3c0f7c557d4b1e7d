/* Gathers the evidence on a loop or a whole function: its cost, its data and its telling lines. */
#ifndef TACHO_REPORT_LOOPS_STUDIES_H
#define TACHO_REPORT_LOOPS_STUDIES_H

#include "report/loops/source_loops.h"

/* `loop` is NULL for a function. It also tells the row whether its data fits the caches. */
struct code_study study_of(struct report *report, const struct function_code *code,
                           instruction_list instructions, const struct source_loop *loop,
                           struct code_row *row);

/* The innermost frame, from this one outward, that the user wrote: not a standard function's. */
const struct source_frame *users_frame(const struct source_place *place, size_t depth);

#endif
