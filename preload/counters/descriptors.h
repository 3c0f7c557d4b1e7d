/* The perf descriptors that PAPI opens, kept out of the program's way.
 *
 * PAPI's system calls are routed through here. Each new descriptor is moved above the numbers
 * that the program uses and closes on exec. Each use first checks that the number still leads to
 * our event, so PAPI can never read or close a file of the program's. */
#ifndef TACHO_COUNTERS_DESCRIPTORS_H
#define TACHO_COUNTERS_DESCRIPTORS_H

#include "base/toolbox.h"

/* Routes the tool's calls through here. */
bool descriptors_supervise(const struct tool *papi);

/* Whether the latest open failed for want of a descriptor. */
bool descriptors_ran_out(void);

/* What of the calling thread's PAPI calls is answered without asking the kernel. PAPI cannot free a
 * set that it fails to read, as after a fork; and each time it adds an event it reopens, starts and
 * reads all the earlier ones. */
enum feigning { FEIGN_NOTHING, FEIGN_USE, FEIGN_USE_AND_OPEN };
void descriptors_feign(enum feigning what);

bool descriptors_is_ours(int fd);

/* The lowest of ours that is not below first, or -1. */
int descriptors_next_ours(unsigned first);

/* The program is about to put a file of its own at this number. */
void descriptors_surrender(int fd);

/* In a new child: closes the parent's events without stopping them. The forking thread must
 * discard its set before it starts another. */
void descriptors_after_fork(void);

#endif
