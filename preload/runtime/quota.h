/* The CPU quotas of the process's cgroup and of those above it, in either version of cgroups. */
#ifndef TACHO_RUNTIME_QUOTA_H
#define TACHO_RUNTIME_QUOTA_H

#include <stdint.h>

/* For how long the group has been held to them, or 0. /proc and /sys are under root. */
uint64_t quota_throttled_ns(const char *root);

#endif
