/* The CPU quota of the process's cgroup, in either version of cgroups. */
#ifndef TACHO_RUNTIME_QUOTA_H
#define TACHO_RUNTIME_QUOTA_H

#include <stdint.h>

/* For how long the group has been held to it, or 0. */
uint64_t quota_throttled_ns(void);

#endif
