#include "pmu/group.h"

#include "base/syscall.h"

enum {
    READ_FORMAT =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
};

/* What the kernel gives for that format. */
struct kernel_reading {
    uint64_t count, enabled_ns, running_ns;
    uint64_t counts[MAX_GROUP_EVENTS];
};

static const struct descriptor *leader_of(const struct group *group)
{
    return group->open_events ? &group->descriptors[__builtin_ctz(group->open_events)] : NULL;
}

static long enable(const struct group *group)
{
    return descriptor_use(*leader_of(group), SYS_ioctl, PERF_EVENT_IOC_ENABLE, 0);
}

static bool start(struct group *group, const struct group_event *events, uint32_t wanted,
                  bool is_pinned)
{
    /* A leader waits until its group is whole; an event on its own can count as it opens. */
    bool has_members = wanted & (wanted - 1);
    long error = 0;
    for (; wanted && !error; wanted &= wanted - 1) {
        unsigned i = (unsigned)__builtin_ctz(wanted);
        const struct descriptor *leader = leader_of(group);
        size_t bytes = events[i].attributes->size;
        union {
            struct perf_event_attr attributes;
            char bytes[ATTRIBUTE_BYTES];
        } copy = { .bytes = { 0 } };

        __builtin_memcpy(&copy, events[i].attributes, bytes ? bytes : PERF_ATTR_SIZE_VER0);
        copy.attributes.pinned = !leader && is_pinned;
        copy.attributes.disabled = !leader && has_members;
        copy.attributes.read_format = leader ? 0 : READ_FORMAT;
        error = descriptor_open(&copy.attributes, 0, events[i].cpu, leader, &group->descriptors[i]);
        group->open_events |= (uint32_t)!error << i;
    }
    if (error || (has_members && enable(group)))
        group_close(group);
    return group->open_events;
}

bool group_open(struct group *group, const struct group_event *events, uint32_t wanted)
{
    return start(group, events, wanted, false);
}

/* Only a pinned group shows at once that it does not fit. */
bool group_fits(const struct group_event *events, unsigned count)
{
    struct group group = { 0 };
    struct group_reading reading;
    bool fits = start(&group, events, group_first_events(count), true) &&
                group_read(&group, &reading) == GROUP_COUNTING;
    group_close(&group);
    return fits;
}

enum group_state group_read(const struct group *group, struct group_reading *reading)
{
    struct kernel_reading given = { 0 };
    if (!group->open_events)
        return GROUP_GONE;
    long bytes = descriptor_use(*leader_of(group), SYS_read, (long)&given, sizeof given);
    if (!bytes)
        return GROUP_EVICTED;

    unsigned taken = 0;
    reading->enabled_ns = given.enabled_ns;
    reading->running_ns = given.running_ns;
    for (unsigned i = 0; i < MAX_GROUP_EVENTS; i++)
        reading->counts[i] = group->open_events >> i & 1 ? given.counts[taken++] : 0;
    return bytes > 0 && taken == given.count ? GROUP_COUNTING : GROUP_GONE;
}

void group_resume(const struct group *group)
{
    enable(group);
}

void group_close(struct group *group)
{
    /* The leader last: the kernel would restart its members as events of their own. */
    for (unsigned i = MAX_GROUP_EVENTS; i--;)
        if (group->open_events >> i & 1)
            descriptor_close(&group->descriptors[i]);
    group->open_events = 0;
}
