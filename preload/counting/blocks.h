/* Basic blocks, and the graph that they form. */
#ifndef TACHO_COUNTING_BLOCKS_H
#define TACHO_COUNTING_BLOCKS_H

#include "counting/block_counters.h"
#include "isa/effects.h"
#include "isa/patch.h"
#include "shared/vocabulary.h"

enum { NO_OFFSET = UINT16_MAX, NO_COUNTER = -1, SHORT_LOOP_BYTES = 160 };

struct block {
    uintptr_t start;
    uintptr_t target;    /* of the jump that ends it, or 0 */
    uintptr_t callee;    /* of the direct call that ends it, or 0 */
    struct block *taken; /* the block at target, or NULL if the graph has none */
    struct block *next;  /* likewise, the one that it runs on into, or that its call returns to */
    uint32_t flops;
    int32_t work[WORK_MEASURES];
    uint16_t size;
    uint16_t body_size; /* without the instruction that ends it */
    uint16_t site;      /* offset of an instruction that a jump can replace, or NO_OFFSET */
    uint16_t condition;
    enum __attribute__((packed)) block_end {
        END_FALL,   /* into the next block */
        END_BRANCH, /* to target if the condition holds, else on */
        END_JUMP,
        END_LEAVE, /* by a return or an indirect jump */
        END_STAY,  /* in a call or the like, which runs at its original address */
    } end;
    bool may_have_idle_lanes;  /* which `flops` and `work` count too: see active_lanes.h */
    bool has_relative_operand; /* so its bytes change when they move */
    bool reaches_loop;         /* a thread can get from it into a loop without a call or a return */
    bool leads_to_unpatchable_loop; /* with arithmetic, and with no site on the way there */
    bool is_function_start;

    /* See liveness.h. */
    register_set registers_used, live_in, live_at_counter;
    uint16_t counter_offset;

    /* The rest is for whoever copies it. */
    uintptr_t copy;
    int32_t sum;        /* offset from the thread pointer of the sum that its FLOPs go to, or 0 */
    int32_t counter;    /* index of the block counter that counts its runs, or NO_COUNTER */
    int8_t local_index; /* of that counter: see block_counters.h */
    uint8_t counter_bytes;
    bool is_crowded; /* so little code, for one counter, that the counter slows it */
    bool has_no_site, is_withdrawn;
    struct patch patch;
};

static inline bool block_is_counted(const struct block *block)
{
    return block->sum || block->counter != NO_COUNTER;
}

/* One that has few FLOPs and leads to no loop is entered and left at once, and so pays most for
 * being counted. */
static inline bool block_is_tiny(const struct block *block)
{
    return block->flops && block->flops <= TINY_SUMS && !block->reaches_loop;
}

/* Its copy holds several turns of it. */
static inline bool block_is_short_loop(const struct block *block)
{
    return block->end == END_BRANCH && block->taken == block && block->size <= SHORT_LOOP_BYTES;
}

struct flow_graph {
    struct block *blocks; /* by address */
    unsigned count;
    size_t bytes;        /* mapped for them */
    const char *refusal; /* why its code must not be copied, or NULL */
};

#endif
