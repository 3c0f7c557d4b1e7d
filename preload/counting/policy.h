/* What counting may cost.
 *
 * Code goes uncounted until a sample finds it. So at the start, and for a while after each find, we
 * search: samples come at every tick of the kernel, and then at every other tick.
 *
 * A tiny block pays two jumps and an addition for a few FLOPs. Once such blocks have cost a thread
 * more than a sixteenth of its time for a good while, they are no longer counted. */
#ifndef TACHO_COUNTING_POLICY_H
#define TACHO_COUNTING_POLICY_H

#include <stdbool.h>
#include <stdint.h>

/* These bring the next samples, of whichever threads, sooner. They do nothing if the user chose the
 * interval. The second goes on long enough to meet nearly every loop that takes 1% of the time. */
void policy_search_at_start(void);
void policy_search_after_find(void);

/* The period for a new thread's first sample, and for any thread's next; 0 outside a search. */
uint32_t policy_first_period_us(void);
uint32_t policy_next_period_us(void);

struct cost_watch {
    uint64_t tiny_blocks_run, cpu_ns; /* at the thread's latest sample */
    uint64_t costly_ns;               /* CPU time for which they have cost too much */
};

/* In each sample, with the thread's totals. */
bool policy_tiny_blocks_cost_too_much(struct cost_watch *watch, uint64_t tiny_blocks_run,
                                      uint64_t cpu_ns);

#endif
