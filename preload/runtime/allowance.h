/* Finds the CPUs that this process may use, and those that it is meant to. */
#ifndef TACHO_RUNTIME_ALLOWANCE_H
#define TACHO_RUNTIME_ALLOWANCE_H

#include "shared/cpu_allowance.h"

/* Before any library has pinned the calling thread. */
void allowance_read_affinity(struct cpu_allowance *cpus);

/* The threads that the environment asks for, and the CPUs that it says are allocated. */
void allowance_read_environment(struct cpu_allowance *cpus, char *const *environment,
                                const char *host);

/* This reads a file, so it is left to the end of a process that did some work. */
void allowance_count_online(struct cpu_allowance *cpus);

#endif
