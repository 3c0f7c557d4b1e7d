/* Measures the most that this node can do: one core's roofs, and the bandwidth of main memory.
 * It runs in the command's own process, where no profiling slows it. */
#ifndef TACHO_CHECK_LOAD_CAPACITY_H
#define TACHO_CHECK_LOAD_CAPACITY_H

#include "model/finding.h"
#include "model/roofs.h"
#include "util/cpus.h"

/* Of a triad on each of some cores, with its bytes counted as STREAM does. */
struct bandwidth {
    double gb_per_s; /* NAN if it was not measured */
    size_t cores;
};

struct numa_bandwidth {
    int node;
    struct bandwidth bandwidth;
};

struct capacity {
    struct roofs roofs;
    struct bandwidth whole; /* with every allowed core */
    LIST(struct numa_bandwidth) numa_nodes;
};

/* One core's figures are those of the first CPU. A finding says why any is missing. `root` is put
 * before /proc and /sys, and is empty except in tests. */
struct capacity capacity_measure(const char *root, cpu_list cpus, finding_list *findings);

#endif
