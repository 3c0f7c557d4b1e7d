/* Finds the threads that work beside others, as ranks or in a pool, and how long they slept. */
#ifndef TACHO_REPORT_ROWS_SLEEP_H
#define TACHO_REPORT_ROWS_SLEEP_H

#include "model/report.h"
#include "timeline/history.h"

/* For the report's latest process. report_threads is as process_rows_add left it. */
void sleep_account(struct report *report, const struct history *history,
                   const size_t *report_threads);

#endif
