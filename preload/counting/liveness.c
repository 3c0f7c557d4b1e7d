#include "counting/liveness.h"

#include "isa/emit.h"

/* Nothing, for a block that leaves the graph: its last step says what is live there. */
static register_set live_out(const struct block *block)
{
    return (block->end == END_FALL || block->end == END_BRANCH ? live_into(block->next) : 0) |
           (block->end == END_JUMP || block->end == END_BRANCH ? live_into(block->taken) : 0);
}

/* A thread that enters the copy at the block's site must still meet the counter. A block with no
 * site may be given a short one later, so it keeps room for that. */
static unsigned earliest_counter_offset(const struct block *block)
{
    bool is_unrolled = block_is_short_loop(block) && !block->induction.step;
    if (is_unrolled)
        return 0;
    return block->site != NO_OFFSET ? block->site : (block->body_size + 1U) / 2;
}

static void offer_place(struct block *block, unsigned offset, register_set live)
{
    if (offset == block->body_size ||
        (offset < block->body_size && offset >= earliest_counter_offset(block) &&
         emit_counter_cost(live) < emit_counter_cost(block->live_at_counter))) {
        block->counter_offset = (uint16_t)offset;
        block->live_at_counter = live;
    }
}

/* Goes backwards through the block's steps, which end at `end`. Returns whether more is live at its
 * start than was known. */
static bool revise(struct block *block, const struct step *end)
{
    register_set live = live_out(block), before = block->live_in;
    offer_place(block, block->size, live);
    for (const struct step *step = end; step-- > end - block->work[WORK_INSTRUCTIONS];) {
        live = (live & ~step->kills) | step->uses;
        block->registers_used |= step->uses | step->kills;
        offer_place(block, step->offset, live);
    }
    block->live_in = live;
    return live != before;
}

void liveness_find(const struct flow_graph *graph, const struct step *steps, size_t count)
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
