/* A report's opening and closing sentences, the same in every format that has prose.
 * The caller frees each text. */
#ifndef TACHO_RENDER_SUMMARY_H
#define TACHO_RENDER_SUMMARY_H

#include "model/report.h"

/* The process whose command stands for the run: the first, or in a parallel job the busiest. */
const struct process_report *summary_main_process(const struct report *report);

/* For how long and where it ran. */
char *summary_of_extent(const struct report *report, size_t host_columns);

/* Its command and its extent, cut to fit one line. */
char *summary_of_run(const struct report *report);

/* What became of the elapsed time, and the I/O if that is notable or all is asked for. NULL if no
 * time passed. */
char *summary_of_elapsed(const struct report *report, bool everything);

/* The median and the range of its series, or NULL if it is of none. */
char *summary_of_repeats(const struct report *report);

/* A thread's label and id, without control characters. */
char *summary_of_thread(const struct report *report, size_t thread);

/* The rate and the clock, and how they stand to the peak. */
char *summary_of_answer(const struct report *report);

/* Where each figure came from. */
char *summary_of_sources(const struct report *report);

/* The ranks' time in MPI, or NULL if they have none. */
char *summary_of_mpi(const struct report *report);

/* What the stacks rest on, and why some are not whole. There must be some. */
char *summary_of_stacks(const struct stacks *stacks);

#endif
