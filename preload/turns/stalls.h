/* A counter's cost is guessed from its instructions, which is nothing to a loop that waits for
 * memory. Yet one more store in such a loop changes how its misses overlap, and has made one run
 * twice as fast. So the guess for a loop that samples show to be stalled is a share of its time. */
#ifndef TACHO_TURNS_STALLS_H
#define TACHO_TURNS_STALLS_H

#include "counting/thread_counts.h"
#include "unwind/moved_code.h"

/* For a sample in moved code, which stands for that much of its thread's time. */
void stalls_sample(const struct thread_counts *counts, const struct code_place *place,
                   uint64_t cpu_ns);

#endif
