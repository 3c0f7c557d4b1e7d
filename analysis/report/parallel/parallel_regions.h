/* Each thread's working and waiting time in each OpenMP region.
 *
 * Samples give the time that a thread spent under a region's body. A thread that waits at the
 * region's end has left the body, and one that sleeps has no samples. So the region is taken to
 * last as long as the thread that was in it longest, and the rest of that time is waiting. */
#ifndef TACHO_REPORT_PARALLEL_PARALLEL_REGIONS_H
#define TACHO_REPORT_PARALLEL_PARALLEL_REGIONS_H

#include "model/report.h"
#include "symbols/function_finder.h"
#include "timeline/history.h"

/* report_threads is as process_rows_add left it. */
void parallel_regions_add(struct report *report, struct function_finder *finder,
                          const struct history *history, const size_t *report_threads);

/* Puts the longest first. */
void parallel_regions_finish(struct report *report);

#endif
