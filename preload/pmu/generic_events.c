#include "pmu/generic_events.h"

#include "base/debug.h"
#include "pmu/access.h"

static const struct {
    const char *name;
    enum event_role role;
    uint64_t config;
} candidates[MAX_GENERIC_EVENTS] = {
    { "cycles", ROLE_CYCLES, PERF_COUNT_HW_CPU_CYCLES },
    { "ref-cycles", ROLE_REF_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES },
    { "instructions", ROLE_INSTRUCTIONS, PERF_COUNT_HW_INSTRUCTIONS },
};

const struct generic_events *generic_events_find(bool with_kernel_mode)
{
    static struct perf_event_attr attributes[MAX_GENERIC_EVENTS];
    static struct generic_events found;

    for (unsigned i = 0; i < MAX_GENERIC_EVENTS && (!i || found.count); i++) {
        attributes[i] = pmu_event(PERF_TYPE_HARDWARE, candidates[i].config, with_kernel_mode);
        found.events[found.count] = (struct group_event){ &attributes[i], .cpu = -1 };
        found.names[found.count] = candidates[i].name;
        found.roles[found.count] = candidates[i].role;
        bool fits = group_fits(found.events, found.count + 1);
        debug_log("generic event %s: %s", candidates[i].name, fits ? "counts" : "does not count");
        found.count += fits;
    }
    return &found;
}
