/* Turns the profile and the log of the workload of 'tacho check' into a checkup. */
#ifndef TACHO_METRICS_CHECKUP_BUILD_H
#define TACHO_METRICS_CHECKUP_BUILD_H

#include "metrics/checkup.h"

/* The profile must outlive the checkup. */
void checkup_build(struct checkup *checkup, struct report *profile, const struct workload_log *log,
                   const struct probed_node *probed);

#endif
