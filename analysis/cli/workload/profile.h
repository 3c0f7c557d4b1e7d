/* Runs the load of 'tacho check' under the real library, and leaves no file behind. */
#ifndef TACHO_CLI_WORKLOAD_PROFILE_H
#define TACHO_CLI_WORKLOAD_PROFILE_H

#include "check/load/workload_log.h"
#include "model/report.h"

/* The load is also held for `held_s`, which may be 0. False after saying what went wrong. The
 * report, the trials and the sensors must be freed either way. */
bool workload_profile(struct report *report, struct workload_log *log, double held_s);

#endif
