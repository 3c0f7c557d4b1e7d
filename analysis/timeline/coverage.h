/* Whether the arithmetic that a sample found is in the FLOP count, and if it is not, why. */
#ifndef TACHO_TIMELINE_COVERAGE_H
#define TACHO_TIMELINE_COVERAGE_H

#include "timeline/history.h"

/* Fills in the coverage of the stretches. It may add some that hold nothing else. */
void coverage_judge(struct history *history);

/* Code is counted only once a sample has found it, and a tuned kernel can do a whole solve between
 * two. So a count is in doubt if that could have doubled it, unless many samples show that whatever
 * they all missed took little of the time. This takes a whole process, with its accounts settled,
 * and sets has_few_samples, and thinly_sampled_s in its stretches. */
void thin_sampling_mark(struct history *history);

/* After that, for the sum of a region's threads. */
bool thin_sampling_in_region(const struct history *history, const struct tally *region);

#endif
