/* Trying our system calls in children that the program cannot notice. A child has a copy of our
 * memory and not a share, because before Linux 5.16 a fatal SIGSYS kills all who share it. */
#ifndef TACHO_ENVIRONMENT_SECCOMP_TRIAL_H
#define TACHO_ENVIRONMENT_SECCOMP_TRIAL_H

#include "environment/own_calls.h"

/* Adds the calls that are forbidden to the set. False if they could not all be tried. */
bool seccomp_trial(call_set *forbidden, bool will_supervise, bool has_other_threads);

#endif
