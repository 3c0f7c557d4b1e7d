#include "counting/copy.h"

#include "counting/counter_plan.h"
#include "counting/layout.h"
#include "isa/near_memory.h"
#include "shared/ascii.h"

#include <sys/mman.h>

enum { MAX_COPIES = MAX_COUNTED_FUNCTIONS };

static struct copy *copies;
static unsigned copy_count;

static void assign_sums(const struct flow_graph *graph, bool is_blas_code)
{
    const struct flop_sums *sums = &local_counts.sums;
    unsigned turn = 0;
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++) {
        if (!block->flops)
            continue;
        block->sum = thread_offset_of(is_blas_code           ? &sums->blas[turn % BLAS_SUMS]
                                      : block_is_tiny(block) ? &sums->tiny[block->flops - 1]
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

bool copy_is_current(const struct copy *copy)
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
            patch_block(block, patch_jump(block->start + block->site, block->copy + block->site));
}

/* Returns 0, or the limit that was met. If the original may be patched, it is left open. */
static enum limit_flag write_copy(struct copy *copy, const struct copy_request *request)
{
    struct copy_size size = layout_measure(&copy->graph);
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
    if (!layout_write(&copy->graph, &moved) || !moved_code_add(&moved))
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

struct copy *copy_make(const struct flow_graph *graph, const struct copy_request *request,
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
    counting_has_copies = true;
    if (has_counters)
        block_counters_commit(&function);
    if (copy->access != ACCESS_READ_ONLY)
        patch_blocks(copy);
    patch_close();
    digest_of(graph, &copy->digest);
    return copy;
}

void copy_patch_short_instruction(struct copy *copy, struct block *block,
                                  const struct mapping *mapping)
{
    unsigned last = layout_last_entry(block);
    struct cramped_block cramped = {
        .code = { block->start, block->start + block->size },
        .last_site = block->start + last - (last == block->body_size),
        .copy = block->copy,
        .owner = copy,
    };
    struct patch patch = patch_short_instruction(&cramped, mapping);
    if (patch.length &&
        patch_open((struct span){ patch.address, patch.address + patch.length }, mapping))
        patch_block(block, patch);
    patch_close();
    digest_of(&copy->graph, &copy->digest);
}

static void withdraw(struct block *block, struct span code)
{
    patch_undo(&block->patch, code);
    patch_forget(&block->patch);
    block->patch.length = 0;
}

void copy_withdraw_tiny_blocks(struct copy *copy, struct span code)
{
    const struct flow_graph *graph = &copy->graph;
    if (!copy_is_current(copy)) /* a new digest would hide that */
        return;
    for (struct block *block = graph->blocks; block < graph->blocks + graph->count; block++)
        if (block_is_tiny(block)) {
            withdraw(block, code);
            block->is_withdrawn = true;
        }
    digest_of(graph, &copy->digest);
}

void copy_retire(struct copy *copy, struct span code)
{
    for (unsigned i = 0; i < copy->graph.count; i++)
        withdraw(&copy->graph.blocks[i], code);
    copy->is_retired = true;
}
