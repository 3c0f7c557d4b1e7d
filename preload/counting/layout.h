/* Lays out a copy of a flow graph in which blocks count their runs, add up their FLOPs, or both. */
#ifndef TACHO_COUNTING_LAYOUT_H
#define TACHO_COUNTING_LAYOUT_H

#include "counting/flow_graph.h"
#include "unwind/moved_code.h"

/* Of a thread-local variable, from the thread pointer. It is the same in every thread. */
static inline int32_t thread_offset_of(const void *variable)
{
    __asm__("" : "+r"(variable)); /* or GCC may take the offset in a way that no linker accepts */
    return (int32_t)((uintptr_t)variable - (uintptr_t)__builtin_thread_pointer());
}

struct copy_size {
    size_t code_bytes;
    unsigned origins;
};

/* Lays the copy out, for the next function. Each block must have its sum and its counter. */
struct copy_size layout_measure(const struct flow_graph *graph);

/* Fills the moved code, which starts a page, and its origins, and sets each block's copy. False if
 * something is out of reach from there. */
bool layout_write(const struct flow_graph *graph, struct moved_code *moved);

/* The last offset in a block at which entering its copy is still counted. Up to there, the copy's
 * instructions lie at the same offsets as the block's. */
unsigned layout_last_entry(const struct block *block);

/* Where in the copy a thread can go on that is about to run this instruction of the block. */
uintptr_t layout_address_of(const struct block *block, uintptr_t address);

/* Where the copy has the instruction from this offset in the block's body. */
uintptr_t layout_instruction_at(const struct block *block, unsigned offset);

#endif
