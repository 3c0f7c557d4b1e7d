/* PAPI's system calls, routed through us.
 *
 * For each event that it opens PAPI gets a handle, never a descriptor. Only while an event is on
 * trial is there a descriptor behind it; threads count with groups of their own (see group.h). A
 * handle cannot be mapped, so PAPI also gives up rdpmc, whose readings can be negative or another
 * thread's.
 *
 * A handle's number is one that no file can have, unless PAPI was built with its appio component,
 * as Red Hat's is. That wraps PAPI's own reads and puts their descriptors in an fd_set, so there
 * the handles have small numbers, and no call that PAPI makes on one may reach the program's file.
 *
 * Except for PAPI's reads, all of this needs the global lock. */
#ifndef TACHO_PMU_PAPI_CALLS_H
#define TACHO_PMU_PAPI_CALLS_H

#include "loader/namespace.h"

#include <linux/perf_event.h>
#include <stdint.h>

enum { MAX_SET_HANDLES = 64 };

/* The events of one set, in the order that PAPI opened them. */
struct handle_list {
    unsigned count;
    uint16_t at[MAX_SET_HANDLES];
};

bool papi_calls_supervise(const struct isolated_library *papi);

/* PAPI has been initialised, and will read no more files by descriptor. */
void papi_calls_end_of_files(void);

/* Until this is called with NULL, the calling thread's PAPI calls succeed without asking the
 * kernel. The list follows what they open and close, for a thread to open as a group. That saves
 * time, since each time PAPI adds an event it reopens, starts and reads all the earlier ones. It
 * also lets PAPI free a set whose descriptors are gone, which it refuses to do after a failed read.
 */
void papi_calls_defer(struct handle_list *list);

/* The event at this place in the list, and its CPU, as PAPI asked the kernel for them. */
const struct perf_event_attr *papi_calls_event(const struct handle_list *list, unsigned place,
                                               int *cpu);

/* Until this is called with NULL, the calling thread's PAPI reads get these counts, one for each
 * event in the set's list, and do not ask the kernel. */
void papi_calls_answer(const uint64_t *counts);

#endif
