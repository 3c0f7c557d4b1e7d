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

/* While on, the calling thread's reads give zeros without asking the kernel. PAPI cannot stop or
 * free a set that it fails to read, as after a fork or when the kernel has taken the counters. */
void descriptors_feign_reads(bool on);

bool descriptors_is_ours(int fd);

/* The lowest of ours that is not below first, or -1. */
int descriptors_next_ours(unsigned first);

/* The program is about to put a file of its own at this number. */
void descriptors_surrender(int fd);

/* In a new child: closes the parent's events without stopping them. The forking thread must
 * discard its set before it starts another. */
void descriptors_after_fork(void);

#endif
