/* Runs the load of 'tacho check' under the real library, and leaves no file behind. */
#ifndef TACHO_CLI_LOAD_PROFILE_H
#define TACHO_CLI_LOAD_PROFILE_H

#include "metrics/report.h"
#include "read/load_log.h"

/* False after saying what went wrong. The report and the trials must be freed either way. */
bool load_profile(struct report *report, struct load_log *log);

#endif
