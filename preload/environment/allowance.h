/* Finds the CPUs that this process may use, those that it is meant to, and what its quota cost. */
#ifndef TACHO_ENVIRONMENT_ALLOWANCE_H
#define TACHO_ENVIRONMENT_ALLOWANCE_H

#include "shared/cpu_allowance.h"

/* Before any library has pinned the calling thread. */
void allowance_read_affinity(struct cpu_allowance *cpus);

/* The threads that the environment asks for, and the CPUs that it says are allocated. */
void allowance_read_environment(struct cpu_allowance *cpus, char *const *environment,
                                const char *host);

/* This reads a file, so it is left to the end of a process that did some work. */
void allowance_count_online(struct cpu_allowance *cpus);

/* For how long the CPU quotas of its cgroup, and of those above it, have held it back; or 0. Either
 * version of cgroups serves. /proc and /sys are under root. */
uint64_t allowance_throttled_ns(const char *root);

#endif
