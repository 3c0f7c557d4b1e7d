/* Which threads did the work. Tables fold the others away, and verdicts pass over them. */
#ifndef TACHO_REPORT_ROWS_BUSY_THREADS_H
#define TACHO_REPORT_ROWS_BUSY_THREADS_H

#include "model/report.h"

/* Sets is_busy in every thread, and is_side_rank in the ranks of all but the main program. */
void busy_threads_mark(struct report *report);

#endif
