/* Whether there are too few samples to vouch for a count of code.
 *
 * Code is counted only once a sample has found it, and a tuned kernel can do a whole solve between
 * two. So a count is in doubt if that could have doubled it, unless many samples show that whatever
 * they all missed took little of the time. */
#ifndef TACHO_TIMELINE_THIN_SAMPLING_H
#define TACHO_TIMELINE_THIN_SAMPLING_H

#include "timeline/history.h"

/* For the history of a whole process, with its accounts settled. Sets has_few_samples, and
 * thinly_sampled_s in its stretches. */
void thin_sampling_mark(struct history *history);

/* After that, for the sum of a region's threads. */
bool thin_sampling_in_region(const struct history *history, const struct tally *region);

#endif
