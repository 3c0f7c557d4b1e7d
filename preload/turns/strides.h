/* Progress that costs nothing to count. One long loop that calls a tiny function has no block cheap
 * enough to be a progress point. But its induction register moves the same way from each sample to
 * the next, and by how much shows the thread's speed. */
#ifndef TACHO_TURNS_STRIDES_H
#define TACHO_TURNS_STRIDES_H

#include "cpu/cpu.h"

struct stride {
    uintptr_t value;
    uint32_t moved;    /* since it was last taken */
    uint16_t in_a_row; /* moves the same way */
    bool falls;
    uint64_t in_turn; /* in the latest counted one */
};

/* A zeroed one is ready. */
struct strides {
    struct stride of[CPU_DWARF_PC];
    unsigned counted_intervals;
    struct stride *chosen;
};

/* At each of the thread's samples. */
void strides_sample(struct strides *strides, const struct cpu_registers *registers);

/* Around the intervals of a counted turn, and after each. The last returns the progress of a
 * register that has kept in step through them, or 0. */
void strides_begin_turn(struct strides *strides);
void strides_count(struct strides *strides);
uint64_t strides_choose(struct strides *strides);

/* After an interval of the bare turn, if one is chosen. False once it has fallen out of step. */
bool strides_take(struct strides *strides, uint64_t *progress);

/* Whether the chosen one could still be keeping step by chance. */
bool strides_are_in_doubt(const struct strides *strides);

#endif
