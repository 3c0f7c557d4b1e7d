/* Where each core is, as sysfs gives it: its caches and its NUMA node. */
#ifndef TACHO_CHECK_NODE_TOPOLOGY_H
#define TACHO_CHECK_NODE_TOPOLOGY_H

#include "util/cpus.h"

enum { CACHE_LEVELS = 4 };

struct data_cache {
    double bytes;     /* 0 if there is none at this level, or the kernel does not say */
    double first_cpu; /* of those that share it, which tells it from others */
};

struct core_place {
    uint32_t cpu; /* the one of its hardware threads that we use */
    int numa_node;
    struct data_cache caches[CACHE_LEVELS];
};

typedef LIST(struct core_place) core_places;

/* The physical cores of these CPUs, in their order. `root` is put before /sys, and is empty except
 * in tests. */
core_places topology_of(const char *root, cpu_list cpus);

/* All that the caches of these cores can hold, with a shared one counted once. */
double topology_cache_bytes(core_places cores);

#endif
