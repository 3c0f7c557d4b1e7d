/* A launch can start several programs, such as a model and its I/O server. One that waits by
 * polling takes as much CPU time as any, so the main one is that with most arithmetic, or, where
 * there is little, with most work. */
#ifndef TACHO_REPORT_PARALLEL_MAIN_PROGRAM_H
#define TACHO_REPORT_PARALLEL_MAIN_PROGRAM_H

#include "model/report.h"

/* Sets is_side_rank in the ranks of all but the main program. */
void main_program_choose(struct report *report);

#endif
