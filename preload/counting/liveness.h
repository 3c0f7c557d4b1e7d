/* Liveness analysis, to find the place in each block at which a counter costs least.
 *
 * A counter changes the flags and a register or two, and must save those that are live: those that
 * some way on from there reads before it overwrites them. Everything is live outside the graph. A
 * compiler can pass values to a local function, or keep them across a call to it, in any register,
 * and hand-written code does so in the flags too. So may the handler of a fault, which can go on
 * anywhere. */
#ifndef TACHO_COUNTING_LIVENESS_H
#define TACHO_COUNTING_LIVENESS_H

#include "counting/blocks.h"

/* One instruction. */
struct step {
    register_set uses, kills;
    uint16_t offset; /* in its block */
};

/* Takes the steps of all blocks in order, and sets each block's registers and counter_offset. */
void liveness_find(const struct flow_graph *graph, const struct step *steps, size_t count);

/* The block is NULL for code outside the graph. */
static inline register_set live_into(const struct block *block)
{
    return block ? block->live_in : ALL_REGISTERS;
}

#endif
