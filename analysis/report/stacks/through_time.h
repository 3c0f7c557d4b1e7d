/* The stacks for the formats that draw a run through time: the tree's parts in the main phases and
 * in the ranks and threads that come first, and when those threads had which stack. */
#ifndef TACHO_REPORT_STACKS_THROUGH_TIME_H
#define TACHO_REPORT_STACKS_THROUGH_TIME_H

#include "report/stacks/gathering.h"

/* The report must be finished, and have its thread order. */
void stacks_through_time_begin(struct report *report);

/* report_threads has the index of each of the history's threads, or SIZE_MAX. */
void stacks_through_time_add(struct report *report, struct gathered_stacks *gathered,
                             const struct record_spots *spots, const struct history *history,
                             const size_t *report_threads);

void stacks_through_time_end(struct report *report);

#endif
