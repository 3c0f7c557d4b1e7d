#include "counting/layout.h"

#include "counting/block_counters.h"
#include "counting/liveness.h"
#include "isa/emit.h"

enum {
    /* Additions to one counter form a chain of some cycles each, which a short loop would wait
     * for. So its copy is unrolled to about this size, with one addition for all. */
    UNROLLED_BYTES = 2 * SHORT_LOOP_BYTES,
    MAX_PLAIN_UNROLL = 16,
    /* On Sapphire Rapids, a store to the counter also holds up a stream of vector stores. A stencil
     * took 30% longer with one in 7 turns, and 11% with one in 32. */
    UNROLLED_STORING_BYTES = 10 * SHORT_LOOP_BYTES,
    MAX_UNROLL = 32,
    CROWDED_INSTRUCTIONS = 16,
    MEASURED_AT = SMALL_PAGE,
};

static bool stores_vectors(const struct block *block)
{
    const int32_t *work = block->work;
    return work[WORK_BYTES_STORED] &&
           (work[WORK_128_FLOPS] || work[WORK_256_FLOPS] || work[WORK_512_FLOPS]);
}

static unsigned unrolling(const struct block *block)
{
    if (!block_is_counted(block) || !block_is_short_loop(block))
        return 1;
    bool stores = stores_vectors(block);
    unsigned times = (stores ? UNROLLED_STORING_BYTES : UNROLLED_BYTES) / block->size;
    unsigned most = stores ? MAX_UNROLL : MAX_PLAIN_UNROLL;
    return times > most ? most : times;
}

unsigned layout_last_entry(const struct block *block)
{
    return unrolling(block) > 1 ? block->body_size : block->counter_offset;
}

uintptr_t layout_address_of(const struct block *block, uintptr_t address)
{
    unsigned offset = (unsigned)(address - block->start);
    bool is_past_counter = offset > layout_last_entry(block);
    return offset > block->body_size
               ? 0
               : block->copy + offset + (is_past_counter ? block->counter_bytes : 0);
}

uintptr_t layout_instruction_at(const struct block *block, unsigned offset)
{
    bool is_past_counter = unrolling(block) == 1 && offset >= block->counter_offset;
    return block->copy + offset + (is_past_counter ? block->counter_bytes : 0);
}

/* Counts so many runs of the block, at a place where the program is about to run `origin`. */
static void put_counter(struct emitter *emitter, const struct block *block, unsigned runs,
                        uintptr_t origin, register_set live)
{
    struct counter_code code = { .origin = origin, .live = live, .busy = block->registers_used };
    if (block->sum)
        code.additions[0] = (struct addition){ 0, block->sum, (int32_t)(runs * block->flops) };
    if (block->counter != NO_COUNTER && block->local_index == NOT_LOCAL)
        code.additions[1] =
            (struct addition){ thread_offset_of(&local_counts.array),
                               block->counter * (int32_t)sizeof(uint64_t), (int32_t)runs };
    else if (block->counter != NO_COUNTER)
        code.additions[1] =
            (struct addition){ 0, thread_offset_of(&local_counts.blocks[block->local_index]),
                               (int32_t)runs };
    emit_counter(emitter, &code);
}

/* Where to go on for an address: our copy of the block that starts there, or else the original. */
static uintptr_t continuation(const struct block *block, uintptr_t address)
{
    return block && block->copy ? block->copy : address;
}

static void put_jump_to_next(struct emitter *emitter, const struct block *block)
{
    uintptr_t after = block->start + block->size;
    emit_origin(emitter, (struct origin){ .address = after });
    emit_jump(emitter, continuation(block->next, after));
}

static void put_part(struct emitter *emitter, const struct block *block, uintptr_t start,
                     uintptr_t end)
{
    emit_origin(emitter, (struct origin){ .address = start, .is_verbatim = true });
    if (block->has_relative_operand)
        emit_relocated(emitter, (struct span){ start, end });
    else
        emit_bytes(emitter, (const void *)start, end - start);
}

/* The origin that this leaves in force also covers one instruction that ends the block. */
static void put_body(struct emitter *emitter, struct block *block, unsigned counted_runs)
{
    uintptr_t split = block->start + block->counter_offset;
    put_part(emitter, block, block->start, split);
    const uint8_t *counter = emitter->to;
    if (counted_runs)
        put_counter(emitter, block, counted_runs, split, block->live_at_counter);
    block->counter_bytes = (uint8_t)(emitter->to - counter);
    put_part(emitter, block, split, block->start + block->body_size);
}

static void put_unrolled_loop(struct emitter *emitter, struct block *block, unsigned times)
{
    uintptr_t after = block->start + block->size;
    uint8_t *exits[MAX_UNROLL];

    for (unsigned done = 1; done < times; done++) {
        put_body(emitter, block, 0);
        exits[done] = emitter->to;
        emit_branch(emitter, block->condition, block->copy); /* keeps the room */
    }
    put_body(emitter, block, times);
    emit_branch(emitter, block->condition, block->copy);
    put_jump_to_next(emitter, block);
    for (unsigned done = 1; done < times; done++) {
        struct emitter branch = { .to = exits[done], .is_measuring = emitter->is_measuring };
        emit_branch(&branch, block->condition ^ 1, (uintptr_t)emitter->to);
        put_counter(emitter, block, done, after, live_into(block->next));
        put_jump_to_next(emitter, block);
    }
}

static void put_block(struct emitter *emitter, struct block *block, const struct block *following)
{
    uintptr_t end = block->start + block->size;
    unsigned times = unrolling(block);

    /* An unrolled loop gains less from being aligned than it pays for the padding. */
    if (block->target == block->start && times == 1) {
        emit_origin(emitter, (struct origin){ .address = block->start });
        emit_loop_alignment(emitter);
    }
    block->copy = (uintptr_t)emitter->to;
    block->is_crowded = block_is_counted(block) &&
                        times * (unsigned)block->work[WORK_INSTRUCTIONS] < CROWDED_INSTRUCTIONS;
    if (times > 1) {
        put_unrolled_loop(emitter, block, times);
        return;
    }
    put_body(emitter, block, block_is_counted(block));
    if (block->end == END_LEAVE)
        put_part(emitter, block, block->start + block->body_size, end);
    else if (block->end == END_STAY)
        emit_jump(emitter, block->start + block->body_size);
    else if (block->end == END_JUMP)
        emit_jump(emitter, continuation(block->taken, block->target));
    else if (block->end == END_BRANCH)
        emit_branch(emitter, block->condition, continuation(block->taken, block->target));
    if ((block->end == END_FALL || block->end == END_BRANCH) &&
        (!following || following->start != end))
        put_jump_to_next(emitter, block);
}

static void put_blocks(struct emitter *emitter, const struct flow_graph *graph)
{
    for (unsigned i = 0; i < graph->count; i++)
        put_block(emitter, &graph->blocks[i], i + 1 < graph->count ? &graph->blocks[i + 1] : NULL);
}

/* This pass finds where each block goes, for the forward jumps of the next. */
struct copy_size layout_measure(const struct flow_graph *graph)
{
    struct moved_code moved = { 0 };
    struct emitter emitter = { &moved, (uint8_t *)MEASURED_AT, .is_measuring = true };
    put_blocks(&emitter, graph);
    return (struct copy_size){ (uintptr_t)emitter.to - MEASURED_AT, moved.origin_count };
}

bool layout_write(const struct flow_graph *graph, struct moved_code *moved)
{
    struct emitter emitter = { moved, (uint8_t *)moved->code.start, .is_measuring = false };
    for (unsigned i = 0; i < graph->count; i++)
        graph->blocks[i].copy += moved->code.start - MEASURED_AT;
    put_blocks(&emitter, graph);
    return !emitter.failed;
}
