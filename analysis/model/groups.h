/* The busy threads, summed by host, rank, core or socket. */
#ifndef TACHO_MODEL_GROUPS_H
#define TACHO_MODEL_GROUPS_H

#include "model/report.h"

/* They are in the order of their names. */
group_reports groups_make(const struct report *report, enum grouping grouping);

/* That of a thread's group, for any grouping but BY_THREAD. The caller frees it. */
char *groups_name_of(const struct report *report, size_t index, enum grouping grouping);

/* The index of the group of that name, or where it would stand. */
size_t groups_seek(group_reports groups, const char *name);

void groups_free(group_reports *groups);

/* The finest grouping that still fits a screen. */
enum grouping groups_default(const struct report *report);

#endif
