/* Is this node slow? docs/check-and-compare.md lists the thresholds. */
#ifndef TACHO_METRICS_HEALTH_H
#define TACHO_METRICS_HEALTH_H

#include "metrics/checkup.h"

/* Needs the checkup's CPUs. Marks the slow ones, and adds findings to its profile. */
void health_judge(struct checkup *checkup);

/* The middle CPU's figures in that trial, and the better one's of two. */
struct trial_result health_typical(const struct checkup *checkup, enum stage stage,
                                   enum kernel kernel);

#endif
