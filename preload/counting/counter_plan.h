/* Chooses the blocks that get a counter, and works out what one count of each stands for.
 *
 * Every block with arithmetic gets one, so FLOPs are never inferred. Most other blocks need none. A
 * thread leaves each junction of the graph as often as it arrives there, so the runs of the blocks
 * in a spanning tree of the junctions follow from those of the rest (Knuth and Stevenson, 1973).
 * Their instructions and bytes are folded into the weights of the counters. */
#ifndef TACHO_COUNTING_COUNTER_PLAN_H
#define TACHO_COUNTING_COUNTER_PLAN_H

#include "counting/blocks.h"

/* Sets each block's counter, and the function's range of them, which are reserved but not yet
 * committed. `sampled` is the block that a sample found, or NULL. False, with nothing set, if there
 * is no room. */
bool counter_plan_make(const struct flow_graph *graph, const struct block *sampled,
                       struct counted_function *function);

#endif
