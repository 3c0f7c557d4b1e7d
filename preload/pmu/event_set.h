/* One thread's running counters. Readings that cannot be true stop here. */
#ifndef TACHO_PMU_EVENT_SET_H
#define TACHO_PMU_EVENT_SET_H

#include "pmu/group.h"
#include "pmu/set_pool.h"
#include "pmu/trading.h"
#include "shared/record.h"

/* The selected events' counts and the group's times, since the group was opened. */
struct snapshot {
    uint64_t taken_ns, enabled_ns, running_ns;
    long long counts[RECORD_MAX_EVENTS];
};

struct event_set {
    bool attached;
    bool was_interrupted; /* since the last snapshot, so the kernel's enabled time falls short */
    bool is_stopped;      /* the latest reading failed */
    struct papi_set papi; /* unless the selection is generic */
    struct group group;
    struct snapshot last;
    struct trading_votes votes;
};

/* Starts the selected events on the calling thread, or flags in its record why not.
 * The set must be all zero bytes. */
void event_set_attach(struct event_set *set, struct record_thread *thread);

/* Adds to the thread's reading what was counted since the last call, and how much of cpu_ns, the
 * CPU time since then, was not counted. Any thread of the process may call it, one at a time, and
 * from a signal handler. */
void event_set_accumulate(struct event_set *set, struct record_thread *thread, uint64_t cpu_ns);

/* In a sample, by the thread itself, just after event_set_accumulate. Returns whether the thread
 * had counters for these kinds of arithmetic. If not, it may trade an idle counter for one. */
bool event_set_follow(struct event_set *set, struct record_thread *thread, unsigned kinds);

/* By the thread that attached it. */
void event_set_detach(struct event_set *set);

/* In a new child, for each of the parent's sets: frees it for a thread of the child's. */
void event_set_after_fork(struct event_set *set);

#endif
