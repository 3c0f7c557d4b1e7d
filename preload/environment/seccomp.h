/* What the seccomp filters that a process has inherited let us do.
 *
 * A process cannot read its filters, and learns that a call is forbidden by dying of it. So:
 *
 *   1. A profiled program that installs a filter reads it, and tells the programs that it starts
 *      through their environment. If that accounts for all of their filters, they need no more.
 *   2. Otherwise the calls are tried in a child.
 *   3. If there can be no child, the filter is untried, and we make only the calls that a record
 *      needs. */
#ifndef TACHO_ENVIRONMENT_SECCOMP_H
#define TACHO_ENVIRONMENT_SECCOMP_H

#include "environment/own_calls.h"

enum trial_policy {
    TRY_NEVER,
    TRY_IF_UNTOLD,
    TRY_AS_SUPERVISOR, /* the caller is about to fork anyway */
};

/* Before any other system call of ours. Only its first call does anything. */
void seccomp_examine(char *const *environment, enum trial_policy policy);

/* The name of a call that this use needs and that is known to be forbidden, or NULL. */
const char *seccomp_forbidden_call(enum call_use use);

/* The same for all that a record needs. */
const char *seccomp_call_against_recording(void);

bool seccomp_is_untried(void);

/* NULL, or a value for ENV_SECCOMP_SEEN that spares later programs the trial that we have made. */
const char *seccomp_news(void);

/* The program has installed a filter that forbids these calls. Returns the entry that tells of it
 * in an environment, which later filters change in place. It makes no system call. */
char *seccomp_add_filter(call_set calls);

#endif
