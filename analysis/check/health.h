/* Is this node slow? The limits of the clock and the duty are those of findings/thresholds.h. */
#ifndef TACHO_CHECK_HEALTH_H
#define TACHO_CHECK_HEALTH_H

#include "check/checkup.h"

/* Needs the checkup's CPUs. Marks the slow ones, and adds findings to its profile. */
void health_judge(struct checkup *checkup);

/* Returns the median over the CPUs in that trial. Of two middle values it takes the higher. */
struct trial_result health_typical(const struct checkup *checkup, enum stage stage,
                                   enum kernel kernel);

/* A node with no verdict is not known to be healthy if no CPU could be judged. */
enum health { HEALTH_SLOW, HEALTH_UNJUDGED, HEALTH_GOOD };

enum health health_of(const struct checkup *checkup);

#endif
