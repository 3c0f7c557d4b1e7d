/* Running a command as if we were not in between. */
#ifndef TACHO_CLI_LAUNCH_SUPERVISOR_H
#define TACHO_CLI_LAUNCH_SUPERVISOR_H

#include <sys/types.h>

/* Replaces this process, or exits as a shell would. */
void supervisor_exec(char **command) __attribute__((noreturn));

/* Runs the command to its end, passing on the signals that are sent to us. Returns its pid, or
 * exits if it could not be started. */
pid_t supervisor_run(char **command, int *wait_status);

/* Ends this process in the same way, by signal too. */
void supervisor_end_like(int wait_status) __attribute__((noreturn));

#endif
