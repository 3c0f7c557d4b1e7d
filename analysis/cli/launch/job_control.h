/* Keeps this process stopped exactly while the command is, and follows a command that makes a
 * process group of its own. See supervisor.h. */
#ifndef TACHO_CLI_LAUNCH_JOB_CONTROL_H
#define TACHO_CLI_LAUNCH_JOB_CONTROL_H

#include "read/recording.h"

#include <stdbool.h>
#include <sys/types.h>

struct stops;

/* The state lies in memory that is shared with the processes that we fork afterwards. */
struct stops *stops_create(pid_t command);

/* If the command is stopped, stops by the same signal, and returns once we are continued.
 * Every signal must be blocked. */
void stops_follow_command(struct stops *stops);

/* Adds a stop that has just ended to the list, which keeps the longest first. */
void stops_list_ended(struct stops *stops, struct stop longest[MAX_STOPS]);

/* The outside helper calls this periodically, with a struct stops as the context. */
void stops_watch(void *context);

void stops_free(struct stops *stops);

bool job_group_has_split(pid_t command);

/* Whether we may have to lend the terminal: we lead a job that has one, and no later command of a
 * pipeline needs it. It looks at stdout, which must still be open. */
bool job_group_may_lend_terminal(void);

/* If the job has split and is in the foreground, gives the terminal to the command's group.
 * SIGTTOU must be blocked, here and in the next function. */
void job_group_lend_terminal(pid_t command);

void job_group_reclaim_terminal(pid_t command);

#endif
