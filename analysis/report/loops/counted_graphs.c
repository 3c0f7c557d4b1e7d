#include "report/loops/counted_graphs.h"

#include "report/loops/nesting.h"
#include "shared/hash.h"

#include <math.h>

enum { MAX_GRAPHS = 1 << 14 };

static uint64_t hash_of(const struct block_graph *recorded, uint64_t bias)
{
    uint64_t hash = 0;
    list_each (block, recorded->blocks)
        hash = hash_add(hash_add(hash, block->start - bias),
                        (uint64_t)block->size << 1 | !isnan(block->runs));
    return hash;
}

static void add_counts(struct code_graph *graph, const struct block_graph *recorded)
{
    for (size_t i = 0; i < graph->blocks.count && i < recorded->blocks.count; i++) {
        struct basic_block *sum = &graph->blocks.at[i].basic;
        sum->runs += recorded->blocks.at[i].runs;
        sum->exits += recorded->blocks.at[i].exits;
        sum->estimated_runs += recorded->blocks.at[i].estimated_runs;
    }
}

/* NULL for code that has no address of its own among the spots. */
static struct code_graph *add_graph(struct counted_graphs *graphs,
                                    const struct record_spots *record,
                                    const struct block_graph *recorded)
{
    struct code_address first = record_spots_locate(record, recorded->blocks.at->start);
    uint64_t bias = recorded->blocks.at->start - first.address;
    uint64_t hash = hash_of(recorded, bias);
    uint32_t number = pair_map_get(&graphs->numbers, first.module, hash);
    if (number) {
        add_counts(&graphs->all.at[number - 1].graph, recorded);
        return &graphs->all.at[number - 1].graph;
    }
    if (!first.address || graphs->all.count == MAX_GRAPHS)
        return NULL;
    struct counted_graph *added = list_add(&graphs->all);
    *added = (struct counted_graph){
        first.module, code_graph_copy(recorded, record->recording->process.machine, bias)
    };
    pair_map_put(&graphs->numbers, first.module, hash, (uint32_t)graphs->all.count);
    nesting_find(&added->graph);
    return &added->graph;
}

void counted_graphs_add(struct counted_graphs *graphs, const struct record_spots *record,
                        const struct report *report)
{
    const struct recording *recording = record->recording;
    if (!recording->graphs.count || report->is_windowed)
        return;
    struct pair_sums flops = { 0 };
    list_each (code, recording->counted_code)
        pair_sums_add(&flops, code->start, 0, work_flops(code->work));
    list_each (recorded, recording->graphs) {
        struct code_graph *graph = add_graph(graphs, record, recorded);
        if (graph)
            graph->flops += pair_sums_add(&flops, recorded->blocks.at->start, 0, 0);
    }
    pair_sums_free(&flops);
}

void counted_graphs_free(struct counted_graphs *graphs)
{
    list_each (counted, graphs->all)
        code_graph_free(&counted->graph);
    free(graphs->all.at);
    pair_map_free(&graphs->numbers);
}
