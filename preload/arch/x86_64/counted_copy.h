/* Writes a copy of a flow graph in which every block with arithmetic adds its FLOPs to a counter.
 */
#ifndef TACHO_ARCH_X86_64_COUNTED_COPY_H
#define TACHO_ARCH_X86_64_COUNTED_COPY_H

#include "arch/x86_64/flow_graph.h"

/* An upper bound. */
size_t counted_copy_bytes(const struct flow_graph *graph);

/* Sets each block's copy. counter is the variable's offset from the thread pointer.
 * False if something is out of reach from there. */
bool counted_copy_write(struct flow_graph *graph, uint8_t *to, int32_t counter);

/* The last offset in a block at which entering its copy is still counted. Up to there, the copy's
 * instructions lie at the same offsets as the block's. */
unsigned counted_copy_last_entry(const struct block *block);

#endif
