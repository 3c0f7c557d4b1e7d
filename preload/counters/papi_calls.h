/* PAPI's system calls, routed through us.
 *
 * For each event that it opens PAPI gets a handle, never a descriptor. So the descriptor behind it
 * can be opened later, taken away by the program, or opened afresh for another thread. A handle
 * cannot be mapped, so PAPI also gives up rdpmc, whose readings can be negative or another
 * thread's.
 *
 * Except for PAPI's reads, all of this needs the toolbox locked. */
#ifndef TACHO_COUNTERS_PAPI_CALLS_H
#define TACHO_COUNTERS_PAPI_CALLS_H

#include "base/toolbox.h"

#include <stdint.h>

enum { MAX_SET_HANDLES = 64 };

/* The events of one set, in the order that PAPI opened them. */
struct handle_list {
    unsigned count;
    uint16_t at[MAX_SET_HANDLES];
};

bool papi_calls_supervise(const struct tool *papi);

/* Until it is called with NULL, the calling thread's PAPI calls succeed without asking the kernel,
 * and the list follows what they open and close. Each time PAPI adds an event it reopens, starts
 * and reads all the earlier ones; and it cannot free a set that it fails to read. */
void papi_calls_feign(struct handle_list *list);

/* Starts the listed events counting the calling thread, from zero. All of them or none. */
bool papi_calls_start(const struct handle_list *list);

/* Closes the descriptors behind the handles, which PAPI goes on holding. */
void papi_calls_stop(const struct handle_list *list);

#endif
