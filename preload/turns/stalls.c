#include "turns/stalls.h"

#include "counting/copy.h"

enum { LEAST_SAMPLED_NS = 30000000, MOST_INSTRUCTIONS_PER_NS = 2, COST_PART = 2 };

/* The block that ends the short loop around this one, or NULL. */
static const struct block *latch_of(const struct flow_graph *graph, const struct block *block)
{
    for (const struct block *last = block; last < graph->blocks + graph->count; last++) {
        if (last->start - block->start > SHORT_LOOP_BYTES)
            break;
        if (last->taken && last->taken <= block)
            return last->start - last->taken->start <= SHORT_LOOP_BYTES ? last : NULL;
    }
    return NULL;
}

/* NULL if it was not being watched. It is from now on. */
static struct watched_loop *watch(struct stalls *stalls, const struct block *latch, uint64_t trips)
{
    for (struct watched_loop *loop = stalls->loops; loop < stalls->loops + WATCHED_LOOPS; loop++)
        if (loop->latch == latch)
            return loop;
    stalls->loops[stalls->next++ % WATCHED_LOOPS] = (struct watched_loop){ latch, trips, 0 };
    return NULL;
}

void stalls_sample(struct stalls *stalls, const struct thread_counts *counts,
                   const struct code_place *place, uint64_t cpu_ns)
{
    const struct copy *copy = place->owner;
    const struct block *sampled = copy ? flow_block_at(&copy->graph, place->address) : NULL;
    const struct block *latch = sampled ? latch_of(&copy->graph, sampled) : NULL;
    const struct block_counts *array = counts->array;
    uint64_t instructions = 0, trips = 0;
    int32_t busiest = NO_COUNTER;
    bool stores = false;
    if (!latch || !array)
        return;
    for (const struct block *block = latch->taken; block <= latch; block++) {
        if (block_counts_itself(block) || block->callee)
            return;
        instructions += (uint64_t)block->work[WORK_INSTRUCTIONS];
        stores |= block->work[WORK_BYTES_STORED] > 0;
        if (block->counter != NO_COUNTER && array->collected[block->counter] > trips)
            trips = array->collected[busiest = block->counter];
    }
    struct watched_loop *loop = stores && trips ? watch(stalls, latch, trips) : NULL;
    if (!loop || trips <= loop->trips_before)
        return;
    uint64_t sampled_ns = loop->sampled_ns += cpu_ns;
    trips -= loop->trips_before;
    uint64_t cost_ps = sampled_ns * 1000 / COST_PART / trips;
    if (sampled_ns >= LEAST_SAMPLED_NS &&
        sampled_ns * MOST_INSTRUCTIONS_PER_NS / trips >= instructions && cost_ps <= UINT32_MAX)
        block_counters()[busiest].cost_ps = (uint32_t)cost_ps;
}
