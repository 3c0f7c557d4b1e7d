/* One thread's running counters. Readings that cannot be true stop here. */
#ifndef TACHO_COUNTERS_EVENT_SET_H
#define TACHO_COUNTERS_EVENT_SET_H

#include "abi/record.h"
#include "counters/set_pool.h"

struct event_set {
    bool attached, readable;
    struct papi_set papi;
    uint64_t read_ns;
    long long raw[RECORD_MAX_EVENTS];
};

/* Starts the selected events on the calling thread, or flags in its record why not.
 * The set must be all zero bytes. */
void event_set_attach(struct event_set *set, struct record_thread *thread);

/* Adds what was counted since the last call to the thread's reading. Any thread of the process
 * may call it, one at a time, and from a signal handler. */
void event_set_accumulate(struct event_set *set, struct record_thread *thread);

/* By the thread that attached it. */
void event_set_detach(struct event_set *set);

/* In a new child, for each of the parent's sets: frees it for a thread of the child's. */
void event_set_after_fork(struct event_set *set);

#endif
