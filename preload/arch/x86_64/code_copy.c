#include "arch/x86_64/code_copy.h"

#include "arch/code_counter.h"
#include "arch/near_memory.h"
#include "arch/x86_64/counted_copy.h"
#include "arch/x86_64/counter_plan.h"
#include "arch/x86_64/landing.h"
#include "arch/x86_64/springboard.h"
#include "shared/ascii.h"

#include <sys/mman.h>

enum { MAX_COPIES = MAX_COUNTED_FUNCTIONS };

_Thread_local struct code_counters code_counters = { .block_counts = discarded_block_counts };
_Atomic bool code_counter_has_copies;

static struct copy *copies;
static unsigned copy_count;

static void assign_sums(const struct flow_graph *graph, bool is_blas_code)
{
    const struct flop_sums *sums = &code_counters.sums;
    unsigned turn = 0;
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (!block->flops)
            continue;
        block->sum = thread_offset_of(is_blas_code            ? &sums->blas[turn % BLAS_SUMS]
                                      : block_is_brief(block) ? &sums->brief[block->flops - 1]
                                                              : &sums->loops[turn % LOOP_SUMS]);
        turn++;
    }
}

/* False if some of the original is no longer mapped. */
static bool digest_of(const struct flow_graph *graph, uint32_t *digest)
{
    uintptr_t readable_end = 0;
    *digest = ASCII_HASH_START;
    for (const struct block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        for (uintptr_t at = block->start; at < block->start + block->size; at = readable_end) {
            if (at >= readable_end && !memory_is_readable(at))
                return false;
            readable_end = round_up(at + 1, SMALL_PAGE);
        }
        *digest = ascii_hash(*digest, (const char *)block->start, block->size);
    }
    return true;
}

bool code_copy_is_current(const struct copy *copy)
{
    uint32_t digest;
    return digest_of(&copy->graph, &digest) && digest == copy->digest;
}

/* The block knows of its patch first, so that a child can undo it whenever it is forked. */
static void patch_block(struct block *block, struct patch patch)
{
    block->patch = patch;
    if (!patch_write(&block->patch))
        block->patch.length = 0;
}

static void patch_blocks(const struct copy *copy)
{
    const struct flow_graph *graph = &copy->graph;
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if ((block_wants_patch(block) || block->leads_to_unpatchable_loop) &&
            block->site != NO_OFFSET)
            patch_block(block, live_patch_jump(block->start + block->site, JUMP_BYTES,
                                               block->copy + block->site));
}

/* Returns 0, or the limit that was met. If the original may be patched, it is left open. */
static enum limit_flag write_copy(struct copy *copy, const struct copy_request *request)
{
    struct copy_size size = counted_copy_measure(&copy->graph);
    size_t code_bytes = round_up(size.code_bytes, sizeof(struct origin));
    size_t bytes = code_bytes + size.origins * sizeof(struct origin);
    uint8_t *code = near_memory_map(request->neighbourhood, bytes);
    if (!code)
        return LIMIT_CODE_SITES;
    struct moved_code moved = { .code = { (uintptr_t)code, (uintptr_t)code + code_bytes },
                                .origins = (struct origin *)(code + code_bytes),
                                .owner = copy };
    enum limit_flag limit = 0;
    copy->code = moved.code;
    if (!counted_copy_write(&copy->graph, &moved) || !moved_code_add(&moved))
        limit = LIMIT_CODE_SITES;
    else if (memory_protect((uintptr_t)code, bytes, PROT_READ | PROT_EXEC) ||
             (copy->access != ACCESS_READ_ONLY && !patch_open(copy->original, &request->mapping)))
        limit = LIMIT_CODE_READ_ONLY;
    if (limit) {
        moved_code_remove(moved.code);
        memory_unmap(code, bytes);
    }
    return limit;
}

struct copy *code_copy_make(const struct flow_graph *graph, const struct copy_request *request,
                            struct copy **list, enum limit_flag *limit)
{
    const struct block *last = &graph->blocks[graph->count - 1];
    if (!copies)
        copies = memory_map(MAX_COPIES * sizeof *copies);
    *limit = LIMIT_CODE_SITES;
    if (!copies || copy_count == MAX_COPIES)
        return NULL;
    struct copy *copy = &copies[copy_count];
    struct counted_function function = { .code = { graph->blocks[0].start,
                                                   last->start + last->size } };
    bool has_counters =
        request->wants_block_counters &&
        counter_plan_make(graph, flow_block_at(graph, request->sampled_at), &function);
    function.has_running_sum = request->wants_running_sum || !has_counters;
    if (function.has_running_sum)
        assign_sums(graph, request->is_blas_code);
    *copy = (struct copy){
        .original = function.code, .graph = *graph, .access = request->access, .older = *list
    };
    *limit = write_copy(copy, request);
    if (*limit)
        return NULL;
    copy_count++;
    *list = copy;
    code_counter_has_copies = true;
    if (has_counters)
        block_counters_commit(&function);
    if (copy->access != ACCESS_READ_ONLY)
        patch_blocks(copy);
    patch_close();
    digest_of(graph, &copy->digest);
    return copy;
}

/* The bytes that a jump to a landing borrows stay within the block, where nothing else will be
 * patched. */
static void patch_any_instruction(struct copy *copy, struct block *block,
                                  const struct mapping *mapping, bool by_springboard)
{
    struct instruction instruction;
    uintptr_t end = block->start + block->size;
    for (uintptr_t at = block->start;
         !block->patch.length && at - block->start <= counted_copy_last_entry(block) &&
         at - block->start < block->body_size && (by_springboard || at + JUMP_BYTES <= end) &&
         instruction_decode(at, end, &instruction);
         at = instruction.next) {
        uintptr_t target = block->copy + at - block->start;
        struct patch patch = by_springboard ? springboard_make(&instruction, mapping, target, copy)
                                            : landing_make(&instruction, end, target, copy);
        if (patch.length && patch_open((struct span){ at, at + patch.length }, mapping))
            patch_block(block, patch);
        patch_close();
    }
}

void code_copy_patch_short_instruction(struct copy *copy, struct block *block,
                                       const struct mapping *mapping)
{
    patch_any_instruction(copy, block, mapping, false);
    patch_any_instruction(copy, block, mapping, true);
    digest_of(&copy->graph, &copy->digest);
}

static void withdraw(struct block *block, struct span code)
{
    patch_undo(&block->patch, code);
    springboard_forget(&block->patch);
    block->patch.length = 0;
}

void code_copy_withdraw_brief_blocks(struct copy *copy, struct span code)
{
    const struct flow_graph *graph = &copy->graph;
    if (!code_copy_is_current(copy)) /* a new digest would hide that */
        return;
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if (block_is_brief(block)) {
            withdraw(block, code);
            block->is_withdrawn = true;
        }
    digest_of(graph, &copy->digest);
}

void code_copy_retire(struct copy *copy, struct span code)
{
    for (unsigned i = 0; i < copy->graph.count; i++)
        withdraw(&copy->graph.blocks[i], code);
    copy->is_retired = true;
}
