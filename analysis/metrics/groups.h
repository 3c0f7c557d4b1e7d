/* The busy threads, summed by host, rank, core or socket. */
#ifndef TACHO_METRICS_GROUPS_H
#define TACHO_METRICS_GROUPS_H

#include "metrics/report.h"

group_reports groups_make(const struct report *report, enum grouping grouping);
void groups_free(group_reports *groups);

/* The finest grouping that still fits a screen. */
enum grouping groups_default(const struct report *report);

#endif
