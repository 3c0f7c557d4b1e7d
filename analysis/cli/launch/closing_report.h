/* What 'tacho run' prints on stderr once the command has ended. */
#ifndef TACHO_CLI_LAUNCH_CLOSING_REPORT_H
#define TACHO_CLI_LAUNCH_CLOSING_REPORT_H

#include "cli/launch/destination.h"
#include "read/amend.h"

#include <sys/types.h>

/* `expected` is a process that must have left a record, or 0. A quiet one only saves names. */
void closing_report(struct destination *destination, pid_t expected,
                    const struct amendment *amendment, bool is_quiet);

#endif
