/* A process's and its threads' own entries in the report. */
#ifndef TACHO_REPORT_ROWS_PROCESS_ROWS_H
#define TACHO_REPORT_ROWS_PROCESS_ROWS_H

#include "model/report.h"
#include "timeline/history.h"

/* Adds the process and those of its threads that lived in the report's window. Gives each of the
 * history's threads its index in the report, or SIZE_MAX. */
void process_rows_add(struct report *report, const struct history *history, size_t *report_threads);

#endif
