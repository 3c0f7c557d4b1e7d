/* A counter's cost is guessed from its instructions, which is nothing to a loop that waits for
 * memory. Yet one more store in such a loop changes how its misses overlap, and has made one run
 * twice as fast. So the guess for a loop that samples show to be stalled is a share of its time. */
#ifndef TACHO_TURNS_STALLS_H
#define TACHO_TURNS_STALLS_H

#include "counting/thread_counts.h"
#include "unwind/moved_code.h"

enum { WATCHED_LOOPS = 8 };

/* A thread's samples in its latest loops. A zeroed one is ready. */
struct stalls {
    struct watched_loop {
        const struct block *latch;
        uint64_t trips_before, sampled_ns;
    } loops[WATCHED_LOOPS];
    unsigned next;
};

/* For a sample in moved code, which stands for that much of its thread's time. */
void stalls_sample(struct stalls *stalls, const struct thread_counts *counts,
                   const struct code_place *place, uint64_t cpu_ns);

#endif
