/* One thread's events in the kernel, which puts them on the PMU all together or not at all.
 *
 * A group that counts for long is not pinned. It then gives way to the program's own PAPI, takes
 * turns with perf, and comes back by itself. Opening and closing need the global lock. */
#ifndef TACHO_PMU_GROUP_H
#define TACHO_PMU_GROUP_H

#include "pmu/descriptors.h"

enum { MAX_GROUP_EVENTS = 32 };

struct group_event {
    const struct perf_event_attr *attributes;
    int cpu;
};

/* Zero bytes are a closed group. */
struct group {
    uint32_t open_events; /* a bit for each; the lowest leads */
    struct descriptor descriptors[MAX_GROUP_EVENTS];
};

/* Since the group was opened. It was on the PMU for the running part of the enabled time. */
struct group_reading {
    uint64_t enabled_ns, running_ns;
    uint64_t counts[MAX_GROUP_EVENTS]; /* 0 for an event that is not open */
};

enum group_state {
    GROUP_COUNTING,
    GROUP_EVICTED, /* both its times stand still until it is resumed */
    GROUP_GONE,    /* the program has taken a descriptor away */
};

/* Starts the wanted events, a bit for each, counting the calling thread. All of them or none. */
bool group_open(struct group *group, const struct group_event *events, uint32_t wanted);

/* Whether these events, all of them, can be on the PMU now. */
bool group_fits(const struct group_event *events, unsigned count);

enum group_state group_read(const struct group *group, struct group_reading *reading);
void group_resume(const struct group *group);
void group_close(struct group *group);

static inline uint32_t group_first_events(unsigned count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

#endif
