/* Runs a command several times over, each time as a run of its own, for 'tacho run --repeat'. */
#ifndef TACHO_CLI_LAUNCH_REPEATS_H
#define TACHO_CLI_LAUNCH_REPEATS_H

#include "cli/launch/destination.h"
#include "cli/launch/supervisor.h"

/* Returns how the last run ended. It stops early if one fails, or if we are told to end. */
struct supervised repeats_run(char **command, unsigned count,
                              const struct destination *destination);

#endif
