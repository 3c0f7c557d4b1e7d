#include "arch/x86_64/flow_graph.h"

#include "arch/x86_64/arithmetic.h"
#include "arch/x86_64/live_patch.h"
#include "base/search.h"
#include "base/unwind_table.h"

enum {
    PAGE_SLOTS = 8192, /* 32 MB of hot code */
    MAX_PROBES = 64,
    MAX_BLOCK_BYTES = 16384,
    REACH_WITHOUT_BOUNDS = 512 * 1024,
};

/* A bit for each byte of a page of code. */
struct page {
    uint8_t explored[SMALL_PAGE / 8];
    uint8_t fresh[SMALL_PAGE / 8];  /* an instruction of this exploration starts here */
    uint8_t leader[SMALL_PAGE / 8]; /* a block of it does */
};

struct exploration {
    struct span bounds;
    bool is_one_function;
    unsigned pending_count, leaders;
    struct span touched;
};

static _Atomic uintptr_t *page_numbers;
static struct page *pages;
static uintptr_t *pending;
static struct block *blocks;

bool flow_prepare(void)
{
    page_numbers = memory_map(PAGE_SLOTS * sizeof *page_numbers);
    pages = memory_map(PAGE_SLOTS * sizeof *pages);
    pending = memory_map(MAX_GRAPH_BLOCKS * sizeof *pending);
    blocks = memory_map(MAX_GRAPH_BLOCKS * sizeof *blocks);
    return page_numbers && pages && pending && blocks;
}

static struct page *page_of(uintptr_t address, bool create)
{
    uintptr_t number = address / SMALL_PAGE;
    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        size_t slot = (number + probe * 131) % PAGE_SLOTS;
        if (!page_numbers[slot] && create)
            page_numbers[slot] = number;
        if (page_numbers[slot] == number || !page_numbers[slot])
            return page_numbers[slot] ? &pages[slot] : NULL;
    }
    return NULL;
}

static bool bit(const uint8_t *bits, uintptr_t address)
{
    return bits[address % SMALL_PAGE / 8] >> address % 8 & 1;
}

static void set_bit(uint8_t *bits, uintptr_t address)
{
    bits[address % SMALL_PAGE / 8] |= 1U << address % 8;
}

bool flow_is_explored(uintptr_t address)
{
    const struct page *page = page_of(address, false);
    return page && bit(page->explored, address);
}

void flow_forget(struct span code)
{
    for (uintptr_t at = code.start; at < code.end; at = round_up(at + 1, SMALL_PAGE)) {
        struct page *page = page_of(at, false);
        if (page)
            __builtin_memset(page, 0, sizeof *page);
    }
}

static bool must_stay(const struct instruction *instruction)
{
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_CALL ||
           instruction_immovable(instruction);
}

static void add_leader(struct exploration *exploration, uintptr_t address)
{
    struct page *page = span_has(exploration->bounds, address) ? page_of(address, true) : NULL;
    if (!page || bit(page->leader, address) || exploration->leaders == MAX_GRAPH_BLOCKS ||
        (bit(page->explored, address) && !bit(page->fresh, address)))
        return;
    set_bit(page->leader, address);
    exploration->leaders++;
    pending[exploration->pending_count++] = address;
    exploration->touched.start =
        address < exploration->touched.start ? address : exploration->touched.start;
    exploration->touched.end =
        address >= exploration->touched.end ? address + 1 : exploration->touched.end;
}

/* False if any of its bytes belongs to an instruction that is already known. */
static bool claim(struct exploration *exploration, const struct instruction *instruction)
{
    struct page *first = page_of(instruction->address, true),
                *last = page_of(instruction->next - 1, true);
    uintptr_t boundary = round_up(instruction->address + 1, SMALL_PAGE);
    if (!first || !last)
        return false;
    for (uintptr_t at = instruction->address; at < instruction->next; at++)
        if (bit((at < boundary ? first : last)->explored, at))
            return false;
    for (uintptr_t at = instruction->address; at < instruction->next; at++)
        set_bit((at < boundary ? first : last)->explored, at);
    set_bit(first->fresh, instruction->address);
    if (instruction->next > exploration->touched.end)
        exploration->touched.end = instruction->next;
    return true;
}

static void follow(struct exploration *exploration, uintptr_t start)
{
    struct instruction instruction;
    for (uintptr_t at = start; instruction_decode(at, exploration->bounds.end, &instruction) &&
                               claim(exploration, &instruction);
         at = instruction.next) {
        if (instruction.target && instruction.decoded.mnemonic != ZYDIS_MNEMONIC_CALL)
            add_leader(exploration, instruction.target);
        /* What follows a call that never returns may be data, except within a known function. */
        if (!instruction_falls_through(&instruction) ||
            (must_stay(&instruction) && !exploration->is_one_function))
            return;
        if (instruction.target || must_stay(&instruction) ||
            instruction.next - start > MAX_BLOCK_BYTES) {
            add_leader(exploration, instruction.next);
            return;
        }
    }
}

static void follow_from(struct exploration *exploration, uintptr_t address)
{
    if (!flow_is_explored(address))
        add_leader(exploration, address);
    while (exploration->pending_count)
        follow(exploration, pending[--exploration->pending_count]);
}

/* The target of the first branch from pc on, if that leads back to before pc; else 0. */
static uintptr_t loop_head_before(uintptr_t pc, struct span bounds)
{
    struct instruction instruction = { .next = pc };
    while (instruction.next - pc < MAX_BLOCK_BYTES &&
           instruction_decode(instruction.next, bounds.end, &instruction) &&
           !must_stay(&instruction) && instruction_falls_through(&instruction))
        if (instruction.target)
            return instruction.target <= pc ? instruction.target : 0;
    return 0;
}

static bool sets_all_flags(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB ||
           mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST ||
           mnemonic == ZYDIS_MNEMONIC_AND || mnemonic == ZYDIS_MNEMONIC_XOR;
}

static bool is_leader(uintptr_t address)
{
    const struct page *page = page_of(address, false);
    return page && bit(page->leader, address);
}

static bool is_fresh(uintptr_t address)
{
    const struct page *page = page_of(address, false);
    return page && bit(page->fresh, address);
}

static enum block_end end_by(const struct instruction *instruction)
{
    if (must_stay(instruction))
        return END_STAY;
    if (instruction->target)
        return instruction_falls_through(instruction) ? END_BRANCH : END_JUMP;
    return instruction_falls_through(instruction) ? END_FALL : END_LEAVE;
}

static void add_to_body(struct block *block, const struct instruction *instruction)
{
    struct arithmetic arithmetic = arithmetic_of(instruction);
    uint16_t offset = (uint16_t)(instruction->address - block->start);
    if (block->site == NO_OFFSET && instruction->decoded.length >= JUMP_BYTES &&
        live_patch_can_start_at(instruction->address))
        block->site = offset;
    if (sets_all_flags(instruction))
        block->dead_flags = offset;
    block->flops += arithmetic.flops;
    block->is_masked |= arithmetic.is_masked;
    block->body_size = block->size;
}

static void describe_block(struct block *block, uintptr_t start, uintptr_t limit)
{
    struct instruction instruction;
    *block = (struct block){ .start = start, .site = NO_OFFSET, .dead_flags = NO_OFFSET };
    for (uintptr_t at = start;
         block->end == END_FALL && is_fresh(at) && (at == start || !is_leader(at)) &&
         instruction_decode(at, limit, &instruction);
         at = instruction.next) {
        block->size = (uint16_t)(instruction.next - start);
        block->instructions++;
        block->end = end_by(&instruction);
        block->target = block->end == END_STAY ? 0 : instruction.target;
        block->condition = instruction.decoded.opcode & 0xf;
        if (block->end == END_FALL)
            add_to_body(block, &instruction);
    }
}

static void collect_blocks(const struct exploration *exploration, struct flow_graph *graph)
{
    struct span touched = exploration->touched;
    for (uintptr_t base = touched.start & -SMALL_PAGE; base < touched.end; base += SMALL_PAGE) {
        const struct page *page = page_of(base, false);
        for (uintptr_t at = base; page && at < base + SMALL_PAGE; at++)
            if (bit(page->leader, at) && bit(page->fresh, at))
                describe_block(&blocks[graph->count++], at, exploration->bounds.end);
    }
    for (uintptr_t base = touched.start & -SMALL_PAGE; base < touched.end; base += SMALL_PAGE) {
        struct page *page = page_of(base, false);
        if (page)
            __builtin_memset(page->fresh, 0, sizeof page->fresh + sizeof page->leader);
    }
}

bool flow_explore(const struct module *module, uintptr_t pc, struct flow_graph *graph)
{
    struct span code = module_code_at(module, pc), function = unwind_table_function_at(module, pc);
    struct exploration exploration = {
        .bounds = span_around(code, pc, REACH_WITHOUT_BOUNDS, REACH_WITHOUT_BOUNDS),
        .is_one_function = function.end && function.start >= code.start && function.end <= code.end,
        .touched = { pc, pc },
    };
    *graph = (struct flow_graph){ blocks, 0 };
    struct page *home = page_of(pc, true);
    if (!home)
        return false;
    if (exploration.is_one_function) {
        exploration.bounds = function;
        follow_from(&exploration, function.start);
    }
    /* Unless it has to, the sample's own address must not split the loop that it lies in. */
    if (!flow_is_explored(pc)) {
        uintptr_t head = loop_head_before(pc, exploration.bounds);
        follow_from(&exploration, head ? head : pc);
        follow_from(&exploration, pc);
    }
    collect_blocks(&exploration, graph);
    set_bit(home->explored, pc); /* even if it did not decode, so that it is not tried again */
    return true;
}

static uintptr_t block_start(const void *table, unsigned index)
{
    return ((const struct block *)table)[index].start;
}

struct block *flow_block_at(const struct flow_graph *graph, uintptr_t address)
{
    unsigned before = count_up_to(address, graph->blocks, graph->count, block_start);
    struct block *block = before ? &graph->blocks[before - 1] : NULL;
    return block && address - block->start < block->size ? block : NULL;
}
