#include "arch/x86_64/free_registers.h"

static uint32_t needed_by(const struct block *block)
{
    return block ? block->needed_at_start : ALL_REGISTERS;
}

/* Nothing, for a block that leaves the graph: its last step says what is needed there. */
static uint32_t needed_after(const struct block *block)
{
    return (block->end == END_FALL || block->end == END_BRANCH ? needed_by(block->next) : 0) |
           (block->end == END_JUMP || block->end == END_BRANCH ? needed_by(block->taken) : 0);
}

/* In instructions, roughly. */
static int cost_of_counter(uint32_t needed)
{
    int wanted = needed & FLAGS_REGISTER ? 2 : 1;
    int lacking = wanted - __builtin_popcount(~needed & SCRATCH_REGISTERS);
    return 2 * wanted + (lacking > 0 ? 2 + 2 * lacking : 0);
}

/* A thread that enters the copy at the block's site must still meet the counter. Arithmetic with no
 * site may be given a short one later, so it keeps room for that. */
static unsigned earliest_counter_offset(const struct block *block)
{
    if (block_is_short_loop(block) || (!block->flops && block->site == NO_OFFSET))
        return 0;
    return block->site != NO_OFFSET ? block->site : (block->body_size + 1U) / 2;
}

static void offer_place(struct block *block, unsigned offset, uint32_t needed)
{
    if (offset == block->body_size ||
        (offset < block->body_size && offset >= earliest_counter_offset(block) &&
         cost_of_counter(needed) < cost_of_counter(~block->free_at_counter))) {
        block->counter_offset = (uint16_t)offset;
        block->free_at_counter = ~needed;
    }
}

/* Goes backwards through the block's steps, which end at `end`. Returns whether more is needed at
 * its start than was known. */
static bool revise(struct block *block, const struct step *end)
{
    uint32_t needed = needed_after(block), before = block->needed_at_start;
    offer_place(block, block->size, needed);
    for (const struct step *step = end; step-- > end - block->work[WORK_INSTRUCTIONS];) {
        needed = (needed & ~step->overwrites) | step->needs;
        block->used |= step->needs | step->overwrites;
        offer_place(block, step->offset, needed);
    }
    block->needed_at_start = needed;
    return needed != before;
}

void free_registers_find(const struct flow_graph *graph, const struct step *steps, size_t count)
{
    for (bool changed = true; changed;) {
        const struct step *end = steps + count;
        changed = false;
        for (unsigned i = graph->count; i--;) {
            changed |= revise(&graph->blocks[i], end);
            end -= graph->blocks[i].work[WORK_INSTRUCTIONS];
        }
    }
}
