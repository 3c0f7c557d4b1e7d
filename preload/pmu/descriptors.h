/* Our perf descriptors, kept out of the program's way.
 *
 * Each is moved above the numbers that the program uses and closes on exec. Each use first checks
 * that the number still leads to our event, so we can never read or close a file of the program's.
 */
#ifndef TACHO_PMU_DESCRIPTORS_H
#define TACHO_PMU_DESCRIPTORS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    DESCRIPTOR_BUDGET = 4096,
    ATTRIBUTE_BYTES = 192, /* PAPI may have been built with newer kernel headers than we were */
};

/* Zero bytes are a closed descriptor. */
struct descriptor {
    int fd;
    uint64_t event_id;
};

/* With the global lock. leader is NULL for a new group. Returns 0 or a negative errno. */
long descriptor_open(const struct perf_event_attr *attributes, int pid, int cpu,
                     const struct descriptor *leader, struct descriptor *opened);

/* Runs a system call on it, or returns -EBADF if the program has taken it away. */
long descriptor_use(struct descriptor descriptor, long call, long a, long b);

/* With the global lock. */
void descriptor_close(struct descriptor *descriptor);

/* Whether the latest open failed for want of a descriptor. */
bool descriptors_ran_out(void);

bool descriptors_is_ours(int fd);

/* The lowest of ours that is not below first, or -1. */
int descriptors_next_ours(unsigned first);

/* The program is about to put a file of its own at this number. */
void descriptors_surrender(int fd);

/* In a new child: closes the parent's events without stopping them. */
void descriptors_after_fork(void);

#endif
