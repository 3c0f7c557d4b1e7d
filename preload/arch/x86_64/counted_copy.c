#include "arch/x86_64/counted_copy.h"

#include "arch/code_counter.h"
#include "arch/cpu.h"
#include "arch/x86_64/free_registers.h"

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
    LOOP_ALIGNMENT = 32,
    BRANCH_BYTES = 6,
    MEASURED_AT = SMALL_PAGE,
    REGISTER_BITS = 4,
    ALWAYS = 0xff,
};

enum { OPCODE_POP = 0x58, OPCODE_ADD_WORD = 0x81, OPCODE_ADD_BYTE = 0x83 };

struct writer {
    struct moved_code *moved;
    uint8_t *to;
    bool is_measuring, failed;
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

unsigned counted_copy_last_entry(const struct block *block)
{
    return unrolling(block) > 1 ? block->body_size : block->counter_offset;
}

uintptr_t counted_copy_address_of(const struct block *block, uintptr_t address)
{
    unsigned offset = (unsigned)(address - block->start);
    bool is_past_counter = offset > counted_copy_last_entry(block);
    return offset > block->body_size
               ? 0
               : block->copy + offset + (is_past_counter ? block->counter_bytes : 0);
}

uintptr_t counted_copy_instruction_at(const struct block *block, unsigned offset)
{
    bool is_past_counter = unrolling(block) == 1 && offset >= block->counter_offset;
    return block->copy + offset + (is_past_counter ? block->counter_bytes : 0);
}

static void put(struct writer *writer, const void *bytes, size_t count)
{
    if (!writer->is_measuring)
        __builtin_memcpy(writer->to, bytes, count);
    writer->to += count;
}

#define PUT(writer, ...) \
    put(writer, (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }))

static void put_word(struct writer *writer, int32_t word)
{
    put(writer, &word, sizeof word);
}

static void put_origin(struct writer *writer, struct origin origin)
{
    if (writer->is_measuring)
        writer->moved->origin_count++;
    else
        moved_code_mark(writer->moved, writer->to, origin);
}

/* What follows is code of ours, at which the program is about to run this address. */
static void mark(struct writer *writer, uintptr_t address)
{
    put_origin(writer, (struct origin){ .address = address });
}

/* The registers that a counter works in. The first `saved` of them are not free. */
struct scratch {
    unsigned numbers[2], count, saved;
};

static bool counts_through_pointer(const struct block *block)
{
    return block->counter != NO_COUNTER && block->quick_index == NOT_QUICK;
}

static struct scratch choose_scratch(const struct block *block, uint32_t free)
{
    struct scratch scratch = {
        .count = counts_through_pointer(block) + !(free & FLAGS_REGISTER),
    };
    uint32_t left = SCRATCH_REGISTERS;
    for (unsigned i = scratch.count; i--;) {
        /* Saving one that the block uses would put a store and a load in its way. */
        uint32_t best = left & free           ? left & free
                        : left & ~block->used ? left & ~block->used
                                              : left;
        scratch.numbers[i] = (unsigned)(31 - __builtin_clz(best));
        scratch.saved += !(left & free);
        left &= ~(1U << scratch.numbers[i]);
    }
    return scratch;
}

/* An instruction on 64 bits whose other operand is %fs:offset. */
static void put_on_thread_word(struct writer *writer, uint8_t opcode, unsigned reg, int32_t offset)
{
    PUT(writer, 0x64, (uint8_t)(0x48 | reg >> 3 << 2), opcode, (uint8_t)((reg & 7) << 3 | 4), 0x25);
    put_word(writer, offset);
}

/* The same for offset(base). The base is never %rsp or %r12, which need one more byte. */
static void put_on_word(struct writer *writer, uint8_t opcode, unsigned reg, unsigned base,
                        int32_t offset)
{
    PUT(writer, (uint8_t)(0x48 | reg >> 3 << 2 | base >> 3), opcode,
        (uint8_t)(0x80 | (reg & 7) << 3 | (base & 7)));
    put_word(writer, offset);
}

static void put_stack_operation(struct writer *writer, uint8_t opcode, unsigned reg)
{
    if (reg >> 3)
        PUT(writer, 0x41);
    PUT(writer, (uint8_t)(opcode | (reg & 7)));
}

/* The same where the first `pushed` of these registers lie below the red zone. */
static void mark_saved(struct writer *writer, uintptr_t address, const struct scratch *scratch,
                       unsigned pushed)
{
    put_origin(writer,
               (struct origin){
                   .address = address,
                   .stack_bytes = (uint8_t)(CPU_RED_ZONE_BYTES + pushed * sizeof(uint64_t)),
                   .saved = (uint8_t)(scratch->numbers[0] | scratch->numbers[1] << REGISTER_BITS),
               });
}

void counted_copy_leave(ucontext_t *context, const struct code_place *place)
{
    greg_t *stack = context_register(context, RSP);
    const greg_t *pushed = (const greg_t *)*stack;
    for (int i = ((int)place->stack_bytes - CPU_RED_ZONE_BYTES) / (int)sizeof *pushed; i-- > 0;)
        *context_register(context, place->saved >> i * REGISTER_BITS & 15) = *pushed++;
    *stack += place->stack_bytes;
    cpu_context_set_pc(context, place->address);
}

static void put_saving(struct writer *writer, const struct scratch *scratch, uintptr_t before)
{
    PUT(writer, 0x48, 0x8d, 0x64, 0x24, 0x80); /* step over the red zone */
    mark_saved(writer, before, scratch, 0);
    for (unsigned i = 0; i < scratch->saved; i++) {
        put_stack_operation(writer, OPCODE_PUSH, scratch->numbers[i]);
        mark_saved(writer, before, scratch, i + 1);
    }
}

static void put_restoring(struct writer *writer, const struct scratch *scratch, uintptr_t before)
{
    for (unsigned i = scratch->saved; i--;) {
        put_stack_operation(writer, OPCODE_POP, scratch->numbers[i]);
        mark_saved(writer, before, scratch, i);
    }
    PUT(writer, 0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0); /* step back */
}

/* Where the flags are not free, this and the next function add with a lea in a register. */
static void put_thread_addition(struct writer *writer, int32_t offset, int32_t amount,
                                uint32_t free, unsigned reg)
{
    if (free & FLAGS_REGISTER) {
        bool is_small = amount <= INT8_MAX;
        put_on_thread_word(writer, is_small ? OPCODE_ADD_BYTE : OPCODE_ADD_WORD, 0, offset);
        put(writer, &amount, is_small ? 1 : sizeof amount);
        return;
    }
    put_on_thread_word(writer, OPCODE_LOAD, reg, offset);
    put_on_word(writer, OPCODE_LEA, reg, reg, amount);
    put_on_thread_word(writer, OPCODE_STORE, reg, offset);
}

static void put_runs(struct writer *writer, const struct block *block, unsigned runs, uint32_t free,
                     const struct scratch *scratch)
{
    unsigned counts = scratch->numbers[0], reg = scratch->numbers[1];
    int32_t offset = block->counter * (int32_t)sizeof(uint64_t);

    put_on_thread_word(writer, OPCODE_LOAD, counts, thread_offset_of(&code_counters.block_counts));
    if (free & FLAGS_REGISTER) {
        put_on_word(writer, OPCODE_ADD_BYTE, 0, counts, offset);
        PUT(writer, (uint8_t)runs);
        return;
    }
    put_on_word(writer, OPCODE_LOAD, reg, counts, offset);
    put_on_word(writer, OPCODE_LEA, reg, reg, (int32_t)runs);
    put_on_word(writer, OPCODE_STORE, reg, counts, offset);
}

/* Counts so many runs of the block, at a place where the program is about to run `before`. */
static void put_counter(struct writer *writer, const struct block *block, unsigned runs,
                        uintptr_t before, uint32_t free)
{
    struct scratch scratch = choose_scratch(block, free);
    mark(writer, before);
    if (scratch.saved)
        put_saving(writer, &scratch, before);
    if (block->sum)
        put_thread_addition(writer, block->sum, (int32_t)(runs * block->flops), free,
                            scratch.numbers[0]);
    if (counts_through_pointer(block))
        put_runs(writer, block, runs, free, &scratch);
    else if (block->counter != NO_COUNTER)
        put_thread_addition(writer,
                            thread_offset_of(&code_counters.quick_counts[block->quick_index]),
                            (int32_t)runs, free, scratch.numbers[0]);
    if (scratch.saved)
        put_restoring(writer, &scratch, before);
}

/* Always in the long form, so that both passes lay the code out alike. */
static void put_branch(struct writer *writer, unsigned condition, uintptr_t target)
{
    uint8_t jump[JUMP_BYTES];
    if (condition != ALWAYS)
        PUT(writer, 0x0f);
    writer->failed |= !encode_jump(jump, (uintptr_t)writer->to, target);
    if (condition != ALWAYS)
        jump[0] = (uint8_t)(0x80 | condition);
    put(writer, jump, sizeof jump);
}

/* Where to go on for an address: our copy of the block that starts there, or else the original. */
static uintptr_t continuation(const struct block *block, uintptr_t address)
{
    return block && block->copy ? block->copy : address;
}

static void put_jump_to_next(struct writer *writer, const struct block *block)
{
    uintptr_t after = block->start + block->size;
    mark(writer, after);
    put_branch(writer, ALWAYS, continuation(block->next, after));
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
static void put_part(struct writer *writer, const struct block *block, uintptr_t start,
                     uintptr_t end)
{
    put_origin(writer, (struct origin){ .address = start, .is_verbatim = true });
    if (block->has_relative_operand && !writer->is_measuring)
        put_instructions(writer, start, end);
    else
        put(writer, (const void *)start, end - start);
}

/* The origin that this leaves in force also covers one instruction that ends the block. */
static void put_body(struct writer *writer, struct block *block, unsigned counted_runs)
{
    uintptr_t split = block->start + block->counter_offset;
    put_part(writer, block, block->start, split);
    const uint8_t *counter = writer->to;
    if (counted_runs)
        put_counter(writer, block, counted_runs, split, block->free_at_counter);
    block->counter_bytes = (uint8_t)(writer->to - counter);
    put_part(writer, block, split, block->start + block->body_size);
}

static void put_unrolled_loop(struct writer *writer, struct block *block, unsigned times)
{
    uintptr_t after = block->start + block->size;
    uint8_t *exits[MAX_UNROLL];

    for (unsigned done = 1; done < times; done++) {
        put_body(writer, block, 0);
        exits[done] = writer->to;
        writer->to += BRANCH_BYTES;
    }
    put_body(writer, block, times);
    put_branch(writer, block->condition, block->copy);
    put_jump_to_next(writer, block);
    for (unsigned done = 1; done < times; done++) {
        struct writer branch = { .to = exits[done], .is_measuring = writer->is_measuring };
        put_branch(&branch, block->condition ^ 1, (uintptr_t)writer->to);
        put_counter(writer, block, done, after, block->next ? ~block->next->needed_at_start : 0);
        put_jump_to_next(writer, block);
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

    /* An unrolled loop gains less from being aligned than it pays for the padding. */
    if (block->target == block->start && times == 1) {
        mark(writer, block->start);
        put_padding(writer);
    }
    block->copy = (uintptr_t)writer->to;
    block->is_crowded = block_is_counted(block) &&
                        times * (unsigned)block->work[WORK_INSTRUCTIONS] < CROWDED_INSTRUCTIONS;
    if (times > 1) {
        put_unrolled_loop(writer, block, times);
        return;
    }
    put_body(writer, block, block_is_counted(block));
    if (block->end == END_LEAVE)
        put_part(writer, block, block->start + block->body_size, end);
    else if (block->end == END_STAY)
        put_branch(writer, ALWAYS, block->start + block->body_size);
    else if (block->end != END_FALL)
        put_branch(writer, block->end == END_JUMP ? ALWAYS : block->condition,
                   continuation(block->taken, block->target));
    if ((block->end == END_FALL || block->end == END_BRANCH) &&
        (!following || following->start != end))
        put_jump_to_next(writer, block);
}

static void put_blocks(struct writer *writer, const struct flow_graph *graph)
{
    for (unsigned i = 0; i < graph->count; i++)
        put_block(writer, &graph->blocks[i], i + 1 < graph->count ? &graph->blocks[i + 1] : NULL);
}

/* This pass finds where each block goes, for the forward jumps of the next. */
struct copy_size counted_copy_measure(const struct flow_graph *graph)
{
    struct moved_code moved = { 0 };
    struct writer writer = { &moved, (uint8_t *)MEASURED_AT, .is_measuring = true };
    put_blocks(&writer, graph);
    return (struct copy_size){ (uintptr_t)writer.to - MEASURED_AT, moved.origin_count };
}

bool counted_copy_write(const struct flow_graph *graph, struct moved_code *moved)
{
    struct writer writer = { moved, (uint8_t *)moved->code.start, .is_measuring = false };
    for (unsigned i = 0; i < graph->count; i++)
        graph->blocks[i].copy += moved->code.start - MEASURED_AT;
    put_blocks(&writer, graph);
    return !writer.failed;
}
