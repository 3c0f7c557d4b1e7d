/* Region rows, merged by name over processes. */
#ifndef TACHO_REPORT_REGIONS_REGIONS_H
#define TACHO_REPORT_REGIONS_REGIONS_H

#include "model/report.h"
#include "timeline/history.h"

struct regions;

struct regions *regions_create(struct report *report);

/* report_threads gives each of the history's threads its index in the report, or SIZE_MAX.
 * With a window, only calls that were long enough to be listed can be placed in it. */
void regions_add(struct regions *regions, const struct history *history,
                 const size_t *report_threads, const struct window *window);

/* After regions_add: adds the longer calls to the report one by one, for a timeline. */
void regions_list_calls(struct regions *regions, const struct history *history,
                        const size_t *report_threads);

/* Completes the report's rows and frees the rest. */
void regions_finish(struct regions *regions);

#endif
