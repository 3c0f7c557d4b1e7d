#include "arch/x86_64/counted_copy.h"

#include "arch/x86_64/instruction.h"

enum {
    /* Additions to one counter form a chain of some cycles each, which a short loop would wait
     * for. So its copy is unrolled to about this size, with one addition for all. */
    UNROLLED_BYTES = 320,
    MAX_UNROLL = 8,
    CROWDED_INSTRUCTIONS = 16,
    LOOP_ALIGNMENT = 32,
    BRANCH_BYTES = 6,
    OVERHEAD_BYTES = 96, /* of one body: counter, branches and padding */
    ALWAYS = 0xff,
};

struct writer {
    const struct flow_graph *graph;
    uint8_t *to;
    int32_t counter;
    bool is_measuring, failed;
};

static unsigned unrolling(const struct block *block)
{
    if (!block->flops || block->end != END_BRANCH || block->target != block->start)
        return 1;
    unsigned times = UNROLLED_BYTES / block->size;
    return times < 1 ? 1 : times > MAX_UNROLL ? MAX_UNROLL : times;
}

size_t counted_copy_bytes(const struct flow_graph *graph)
{
    size_t bytes = 0;
    for (unsigned i = 0; i < graph->count; i++)
        bytes += (size_t)unrolling(&graph->blocks[i]) * (graph->blocks[i].size + OVERHEAD_BYTES);
    return bytes;
}

static bool has_dead_flags(const struct block *block)
{
    return block->dead_flags != NO_OFFSET &&
           (block->site == NO_OFFSET || block->dead_flags >= block->site || unrolling(block) > 1);
}

static unsigned counter_offset(const struct block *block)
{
    return has_dead_flags(block) ? block->dead_flags : block->body_size;
}

unsigned counted_copy_last_entry(const struct block *block)
{
    return unrolling(block) > 1 ? block->body_size : counter_offset(block);
}

static void put(struct writer *writer, const void *bytes, size_t count)
{
    writer->to = __builtin_mempcpy(writer->to, bytes, count);
}

#define PUT(writer, ...) \
    put(writer, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

static void put_word(struct writer *writer, int32_t word)
{
    put(writer, &word, sizeof word);
}

static void put_counter(struct writer *writer, uint32_t flops, bool may_change_flags)
{
    if (may_change_flags) {
        PUT(writer, 0x64, 0x48, 0x81, 0x04, 0x25); /* addq $flops, %fs:counter */
        put_word(writer, writer->counter);
        put_word(writer, (int32_t)flops);
        return;
    }
    PUT(writer, 0x48, 0x8d, 0x64, 0x24, 0x80, 0x50); /* step over the red zone; push %rax */
    PUT(writer, 0x64, 0x48, 0x8b, 0x04, 0x25);       /* mov %fs:counter, %rax */
    put_word(writer, writer->counter);
    PUT(writer, 0x48, 0x8d, 0x80); /* lea flops(%rax), %rax */
    put_word(writer, (int32_t)flops);
    PUT(writer, 0x64, 0x48, 0x89, 0x04, 0x25); /* mov %rax, %fs:counter */
    put_word(writer, writer->counter);
    PUT(writer, 0x58, 0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0); /* pop %rax; step back */
}

/* Always in the long form, so that both passes lay the code out alike. */
static void put_branch(struct writer *writer, unsigned condition, uintptr_t target)
{
    if (condition != ALWAYS)
        PUT(writer, 0x0f);
    uint8_t *opcode = writer->to;
    writer->failed |= !encode_jump(opcode, (uintptr_t)opcode, target);
    if (condition != ALWAYS)
        *opcode = (uint8_t)(0x80 | condition);
    writer->to += JUMP_BYTES;
}

/* Where to go on for this address: our copy of it, or else the original. */
static uintptr_t continuation(const struct writer *writer, uintptr_t address)
{
    const struct block *block = flow_block_at(writer->graph, address);
    return block && block->start == address && block->copy ? block->copy : address;
}

static void put_instructions(struct writer *writer, uintptr_t start, uintptr_t end)
{
    struct instruction instruction;
    for (uintptr_t at = start; at < end && !writer->failed; at = instruction.next) {
        uint8_t *after = instruction_decode(at, end, &instruction)
                             ? instruction_move(&instruction, writer->to)
                             : NULL;
        writer->failed |= !after;
        writer->to = after ? after : writer->to;
    }
}

/* The first pass needs only the size, which moving does not change. */
static void put_part(struct writer *writer, uintptr_t start, uintptr_t end)
{
    if (writer->is_measuring)
        writer->to += end - start;
    else
        put_instructions(writer, start, end);
}

static void put_body(struct writer *writer, const struct block *block, uint32_t flops)
{
    uintptr_t split = block->start + counter_offset(block);
    put_part(writer, block->start, split);
    if (flops)
        put_counter(writer, flops, has_dead_flags(block));
    put_part(writer, split, block->start + block->body_size);
}

static void put_unrolled_loop(struct writer *writer, const struct block *block, unsigned times)
{
    uintptr_t after = continuation(writer, block->start + block->size);
    uint8_t *exits[MAX_UNROLL];

    for (unsigned done = 1; done < times; done++) {
        put_body(writer, block, 0);
        exits[done] = writer->to;
        writer->to += BRANCH_BYTES;
    }
    put_body(writer, block, times * block->flops);
    put_branch(writer, block->condition, block->copy);
    put_branch(writer, ALWAYS, after);
    for (unsigned done = 1; done < times; done++) {
        struct writer branch = { .to = exits[done] };
        put_branch(&branch, block->condition ^ 1, (uintptr_t)writer->to);
        put_counter(writer, done * block->flops, false);
        put_branch(writer, ALWAYS, after);
    }
}

static void put_padding(struct writer *writer)
{
    enum { LONGEST_NOP = 8 };
    size_t left = round_up((uintptr_t)writer->to, LOOP_ALIGNMENT) - (uintptr_t)writer->to;
    for (; left >= LONGEST_NOP; left -= LONGEST_NOP)
        PUT(writer, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0);
    if (left >= 4)
        PUT(writer, 0x0f, 0x1f, 0x40, 0);
    for (left %= 4; left; left--)
        PUT(writer, left > 1 ? 0x66 : 0x90);
}

static void put_block(struct writer *writer, struct block *block, const struct block *following)
{
    uintptr_t end = block->start + block->size;
    unsigned times = unrolling(block);

    if (block->target == block->start)
        put_padding(writer);
    block->copy = (uintptr_t)writer->to;
    block->is_crowded = block->flops && times * block->instructions < CROWDED_INSTRUCTIONS;
    if (times > 1) {
        put_unrolled_loop(writer, block, times);
        return;
    }
    put_body(writer, block, block->flops);
    if (block->end == END_LEAVE)
        put_part(writer, block->start + block->body_size, end);
    else if (block->end == END_STAY)
        put_branch(writer, ALWAYS, block->start + block->body_size);
    else if (block->end != END_FALL)
        put_branch(writer, block->end == END_JUMP ? ALWAYS : block->condition,
                   continuation(writer, block->target));
    if ((block->end == END_FALL || block->end == END_BRANCH) &&
        (!following || following->start != end))
        put_branch(writer, ALWAYS, continuation(writer, end));
}

bool counted_copy_write(struct flow_graph *graph, uint8_t *to, int32_t counter)
{
    struct writer writer = { 0 };
    /* The first pass finds where each block goes, for the second's forward jumps. */
    for (int pass = 0; pass < 2; pass++) {
        writer = (struct writer){ graph, to, counter, .is_measuring = !pass };
        for (unsigned i = 0; i < graph->count; i++)
            put_block(&writer, &graph->blocks[i],
                      i + 1 < graph->count ? &graph->blocks[i + 1] : NULL);
    }
    return !writer.failed;
}
