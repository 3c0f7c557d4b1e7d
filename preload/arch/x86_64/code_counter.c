/* How FLOPs are counted with no counter and no symbol.
 *
 * When a sample lands in code that is new to us, we find its basic blocks and write a copy in which
 * each block adds its FLOPs to a thread-local counter. In every block with arithmetic, one
 * instruction of the original is replaced by a jump to the same place in the copy. A thread that
 * takes any of these stays in the copy until it calls, returns or jumps out, so a hot loop pays
 * for one addition and for no extra jumps. Calls are made from the original, so return addresses,
 * exceptions and backtraces are unchanged.
 *
 * A block with no instruction long enough is counted when it is reached within the copy. If a
 * sample finds a thread in the original of one, a shorter instruction is made to serve.
 *
 * Left alone: generated code, code that is writable, Go, and the dynamic loader. */
#include "arch/code_counter.h"

#include "arch/detour.h"
#include "arch/x86_64/counted_copy.h"
#include "arch/x86_64/instruction.h"
#include "arch/x86_64/live_patch.h"
#include "base/go_runtime.h"
#include "base/search.h"
#include "base/syscall.h"
#include "base/toolbox.h"
#include "store/store.h"

#include <sys/auxv.h>
#include <sys/mman.h>

enum { MAX_COPIES = 4096, SHORTEST_SITE = 3 };

/* Never freed or moved: a thread may be in it, or looking at it, at any time. */
struct copy {
    struct span code, original, module;
    struct flow_graph graph;
    uintptr_t witness; /* a patched instruction; it reverts if the library is loaded afresh */
    _Atomic bool is_stale;
};

static struct copy *copies;
static _Atomic unsigned copy_count;
static struct patch *patches;
static int32_t counter_offset;

const char *code_counter_start(uint64_t *counter)
{
    counter_offset = (int32_t)((uintptr_t)counter - (uintptr_t)__builtin_thread_pointer());
    if (!live_patch_prepare())
        return "the kernel does not offer membarrier, which patching running code needs";
    const char *failure = instruction_load_decoder();
    if (failure)
        return failure;
    copies = memory_map(MAX_COPIES * sizeof *copies);
    patches = memory_map(MAX_GRAPH_BLOCKS * sizeof *patches);
    return copies && patches && flow_prepare() ? NULL
                                               : "there is not enough memory; raise ulimit -v";
}

static unsigned list_patches(const struct flow_graph *graph)
{
    unsigned count = 0;
    for (unsigned i = 0; i < graph->count; i++) {
        struct block *block = &graph->blocks[i];
        block->is_patched = block->flops && block->site != NO_OFFSET;
        if (block->is_patched)
            patches[count++] =
                (struct patch){ block->start + block->site, block->copy + block->site, JUMP_BYTES };
    }
    return count;
}

static bool has_arithmetic(const struct flow_graph *graph)
{
    static bool noted_masked;
    bool found = false;
    for (unsigned i = 0; i < graph->count; i++) {
        found |= graph->blocks[i].flops != 0;
        if (graph->blocks[i].is_masked && !noted_masked)
            store_note(NOTE_CODE_MASKED, 0, NULL, NULL);
        noted_masked |= graph->blocks[i].is_masked;
    }
    return found;
}

static void count_graph(const struct module *module, const struct flow_graph *found)
{
    size_t code_bytes = round_up(counted_copy_bytes(found), SMALL_PAGE);
    size_t table_bytes = found->count * sizeof *found->blocks;
    uint8_t *code = copy_count < MAX_COPIES
                        ? detour_allocate_near(module_extent(module), code_bytes + table_bytes)
                        : NULL;
    if (!code) {
        store_limit_reached(LIMIT_CODE_SITES);
        return;
    }
    const struct block *last = &found->blocks[found->count - 1];
    struct copy *copy = &copies[copy_count];
    *copy = (struct copy){ { (uintptr_t)code, (uintptr_t)code + code_bytes },
                           { found->blocks[0].start, last->start + last->size },
                           module_extent(module),
                           .graph = { (struct block *)(code + code_bytes), found->count } };
    __builtin_memcpy(copy->graph.blocks, found->blocks, table_bytes);

    bool written = counted_copy_write(&copy->graph, code, counter_offset);
    unsigned count = list_patches(&copy->graph);
    if (!written || sys_call(SYS_mprotect, code, code_bytes, PROT_READ | PROT_EXEC) ||
        (count && !live_patch_apply(patches, count))) {
        store_limit_reached(written ? LIMIT_CODE_READ_ONLY : LIMIT_CODE_SITES);
        memory_unmap(code, code_bytes + table_bytes);
        return;
    }
    copy->witness = count ? patches[0].address : 0;
    copy_count++;
}

/* The bytes that the jump borrows stay within the block, where nothing else will be patched. */
static void patch_short_instruction(struct copy *copy, struct block *block)
{
    struct instruction instruction;
    uintptr_t end = block->start + block->size;
    for (uintptr_t at = block->start;
         at - block->start <= counted_copy_last_entry(block) && at + JUMP_BYTES <= end &&
         instruction_decode(at, end, &instruction);
         at = instruction.next) {
        unsigned length = instruction.decoded.length;
        if (length < SHORTEST_SITE || length >= JUMP_BYTES || !live_patch_can_start_at(at))
            continue;
        struct patch patch = {
            at, live_patch_make_landing(at, length, block->copy + (at - block->start)), length
        };
        if (patch.target && live_patch_apply(&patch, 1)) {
            block->is_patched = true;
            copy->witness = at;
            return;
        }
    }
    block->is_hopeless = true;
}

static bool is_ours_to_patch(const struct module *module, uintptr_t pc)
{
    struct span extent = module_extent(module);
    return module_code_at(module, pc).end && !span_has(extent, (uintptr_t)&copies) &&
           !span_has(extent, getauxval(AT_BASE)) && !span_has(extent, getauxval(AT_SYSINFO_EHDR)) &&
           !go_runtime_in(module);
}

static bool is_stale(const struct copy *copy, struct span module)
{
    return copy->module.start != module.start || copy->module.end != module.end ||
           (copy->witness && *(const volatile uint8_t *)copy->witness != OPCODE_JUMP);
}

/* Copies of a library that has been unloaded say nothing about what lies there now. */
static void drop_stale_copies(const struct module *module, uintptr_t pc)
{
    struct span extent = module_extent(module);
    bool found = false;
    for (unsigned i = 0; i < copy_count; i++)
        found |=
            !copies[i].is_stale && span_has(copies[i].original, pc) && is_stale(&copies[i], extent);
    for (unsigned i = 0; found && i < copy_count; i++)
        if (copies[i].module.start < extent.end && copies[i].module.end > extent.start)
            copies[i].is_stale = true;
    if (found)
        flow_forget(extent);
}

static struct block *original_block(uintptr_t pc, struct copy **owner)
{
    for (unsigned i = 0; i < copy_count; i++) {
        struct block *block = !copies[i].is_stale && span_has(copies[i].original, pc)
                                  ? flow_block_at(&copies[i].graph, pc)
                                  : NULL;
        if (block) {
            *owner = &copies[i];
            return block;
        }
    }
    return NULL;
}

static void start_counting(const struct module *module, uintptr_t pc)
{
    struct flow_graph graph;
    struct copy *copy;

    drop_stale_copies(module, pc);
    if (!flow_is_explored(pc)) {
        if (!flow_explore(module, pc, &graph))
            store_limit_reached(LIMIT_CODE_SITES);
        else if (has_arithmetic(&graph))
            count_graph(module, &graph);
    }
    struct block *block = original_block(pc, &copy);
    if (block && block->flops && !block->is_patched && !block->is_hopeless)
        patch_short_instruction(copy, block);
}

static uint16_t counted_flags(const struct block *block)
{
    return SAMPLE_COUNTED | (block->is_crowded ? SAMPLE_CROWDED : 0);
}

static uintptr_t copied_to(const void *table, unsigned index)
{
    return ((const struct block *)table)[index].copy;
}

static struct sighting sighting_in_copy(const struct copy *copy, uintptr_t pc)
{
    unsigned before = count_up_to(pc, copy->graph.blocks, copy->graph.count, copied_to);
    const struct block *block = &copy->graph.blocks[before ? before - 1 : 0];
    return (struct sighting){ block->start, counted_flags(block) };
}

struct sighting code_counter_observe(uintptr_t pc)
{
    struct module module;
    struct copy *copy;

    for (unsigned i = 0; i < copy_count; i++)
        if (span_has(copies[i].code, pc))
            return sighting_in_copy(&copies[i], pc);
    if (!module_containing(pc, &module) || !is_ours_to_patch(&module, pc))
        return (struct sighting){ pc, 0 };

    const struct block *block = original_block(pc, &copy);
    bool counted =
        block && (block->is_patched || !block->flops) && !is_stale(copy, module_extent(&module));
    struct sighting sighting = { pc, counted ? counted_flags(block) : 0 };
    if (!counted && toolbox_try_lock()) {
        start_counting(&module, pc);
        toolbox_unlock();
    }
    return sighting;
}
