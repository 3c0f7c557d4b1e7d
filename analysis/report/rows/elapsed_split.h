/* Divides a run's elapsed time as the threads that set its length spent it.
 *
 * Threads are put in tiers by the share of their life for which they worked. In each bin of time
 * the busiest tier comes first, and the next gets only what that leaves, as when the first has not
 * started yet. A wait for a child or for other threads is left to those, so it comes last, and so
 * does the sleep of a thread that hardly works at all.
 *
 * Two corrections follow. A timer or a pipe is no loss while some thread runs. And many workers
 * that each ran for half of a bin do not fill it, if their main thread slept for the other half. */
#ifndef TACHO_REPORT_ROWS_ELAPSED_SPLIT_H
#define TACHO_REPORT_ROWS_ELAPSED_SPLIT_H

#include "model/report.h"
#include "timeline/history.h"

struct elapsed_split;

/* Every history goes to elapsed_split_add. Then elapsed_split_settle gives the report its parts,
 * and every history goes to elapsed_split_blame, which gives each sleep its part of them. */
struct elapsed_split *elapsed_split_create(struct report *report);
void elapsed_split_add(struct elapsed_split *split, const struct history *history);
void elapsed_split_settle(struct elapsed_split *split);
void elapsed_split_blame(struct elapsed_split *split, const struct history *history);
void elapsed_split_free(struct elapsed_split *split);

#endif
