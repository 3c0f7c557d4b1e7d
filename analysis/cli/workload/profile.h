/* Runs the load of 'tacho check' under the real library, and leaves no file behind. */
#ifndef TACHO_CLI_WORKLOAD_PROFILE_H
#define TACHO_CLI_WORKLOAD_PROFILE_H

#include "metrics/report.h"
#include "read/workload_log.h"

/* False after saying what went wrong. The report and the trials must be freed either way. */
bool workload_profile(struct report *report, struct workload_log *log);

#endif
