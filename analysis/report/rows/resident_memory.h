/* The resident memory of all processes, over time. */
#ifndef TACHO_REPORT_ROWS_RESIDENT_MEMORY_H
#define TACHO_REPORT_ROWS_RESIDENT_MEMORY_H

#include "model/report.h"
#include "timeline/history.h"

/* Adds a process to the report's bins: its most in each, or else its latest before. */
void resident_memory_add(struct report *report, const struct history *history);

#endif
