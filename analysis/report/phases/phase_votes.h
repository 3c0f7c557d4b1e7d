/* Idle workers spin, so the number of busy threads does not show when a program computes. Its
 * arithmetic does: the rate where FLOPs were counted, and the CPU time sampled in arithmetic. Each
 * bin of the run votes on being part of a compute phase, by how its arithmetic compares with the
 * run's high level. */
#ifndef TACHO_REPORT_PHASES_PHASE_VOTES_H
#define TACHO_REPORT_PHASES_PHASE_VOTES_H

#include "timeline/tally.h"

/* With fewer threads at work than this, a program is idle. */
#define PHASE_IDLE_CORES 0.3

/* Returns a vote for each bin, from -1 upward, and positive in favour. The caller frees them.
 * queueing comes from queueing_factor. */
double *phase_votes(const struct tally *bins, size_t count, double width_s, double queueing);

#endif
