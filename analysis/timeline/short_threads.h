/* Accounts for threads that live for less than a sampling interval.
 *
 * Most of them get no sample, though together they may do all the work. They are sampled in
 * proportion to their time, so the samples that some of them got speak for the others. If there
 * are too few, the time of those that show no FLOPs is a gap in the count. */
#ifndef TACHO_TIMELINE_SHORT_THREADS_H
#define TACHO_TIMELINE_SHORT_THREADS_H

#include "timeline/history.h"

/* Needs the coverage of the stretches that end in a sample. */
void short_threads_account(struct history *history);

#endif
