/* The clock and IPC without PAPI, from the events that the kernel itself knows on every CPU. */
#ifndef TACHO_PMU_GENERIC_EVENTS_H
#define TACHO_PMU_GENERIC_EVENTS_H

#include "pmu/group.h"
#include "shared/vocabulary.h"

enum { MAX_GENERIC_EVENTS = 3 };

struct generic_events {
    unsigned count;
    struct group_event events[MAX_GENERIC_EVENTS];
    const char *names[MAX_GENERIC_EVENTS]; /* as perf spells them */
    enum event_role roles[MAX_GENERIC_EVENTS];
};

/* Those of cycles, reference cycles and instructions that count here together: none, if cycles do
 * not. The result lasts. It needs the global lock. */
const struct generic_events *generic_events_find(bool with_kernel_mode);

#endif
