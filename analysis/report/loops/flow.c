#include "report/loops/flow.h"

#include <math.h>

enum { OUTSIDE = 0, MOST_EDGE_PASSES = 32 };

/* The ends of blocks that jumps join, as one place. The rest of the program is one too. */
struct junction {
    size_t parent;
    double surplus;       /* of the known flow in over that out */
    size_t unknown;       /* blocks that begin or end here, and whose runs are not known */
    size_t unknown_index; /* the exclusive or of their indices, and so that of the last one */
};

static size_t entry_of(int block)
{
    return block == NO_BLOCK ? OUTSIDE : 1 + 2 * (size_t)block;
}

static struct junction *junction_at(struct junction *junctions, size_t end)
{
    while (junctions[end].parent != end)
        end = junctions[end].parent = junctions[junctions[end].parent].parent;
    return &junctions[end];
}

static void join(struct junction *junctions, size_t a, size_t b)
{
    junction_at(junctions, a)->parent = junction_at(junctions, b)->parent;
}

/* How many edges lead to each block. One that threads also come to from outside has one more. */
static unsigned *count_ways_in(const struct code_graph *graph, bool *is_entry)
{
    unsigned *counts = allocate(graph->blocks.count, sizeof *counts);
    list_each (block, graph->blocks)
        for (enum way way = 0; way < WAYS; way++)
            if (block_has_way(block, way) && way_target(block, way) != NO_BLOCK)
                counts[way_target(block, way)]++;
    for (size_t i = 0; i < graph->blocks.count; i++) {
        is_entry[i] = graph->blocks.at[i].basic.starts_function || !counts[i];
        counts[i] += is_entry[i];
    }
    return counts;
}

static struct junction *make_junctions(const struct code_graph *graph, const bool *is_entry)
{
    size_t ends = 1 + 2 * graph->blocks.count;
    struct junction *junctions = allocate(ends, sizeof *junctions);
    for (size_t end = 0; end < ends; end++)
        junctions[end].parent = end;
    for (int i = 0; i < (int)graph->blocks.count; i++) {
        for (enum way way = 0; way < WAYS; way++)
            if (block_has_way(&graph->blocks.at[i], way))
                join(junctions, entry_of(i) + 1, entry_of(way_target(&graph->blocks.at[i], way)));
        if (is_entry[i])
            join(junctions, entry_of(i), OUTSIDE);
    }
    return junctions;
}

/* The blocks with no counter form trees of junctions, which are taken apart from their leaves. */
static void solve_blocks(struct code_graph *graph, const bool *is_entry)
{
    struct junction *junctions = make_junctions(graph, is_entry);
    for (size_t i = 0; i < graph->blocks.count; i++) {
        double runs = graph->blocks.at[i].basic.runs;
        struct junction *ends[] = { junction_at(junctions, entry_of((int)i)),
                                    junction_at(junctions, entry_of((int)i) + 1) };
        for (int end = 0; end < 2 && ends[0] != ends[1]; end++) {
            ends[end]->surplus += isnan(runs) ? 0 : end ? runs : -runs;
            ends[end]->unknown += isnan(runs) ? 1 : 0;
            ends[end]->unknown_index ^= isnan(runs) ? i : 0;
        }
    }
    for (size_t end = 0; end <= 2 * graph->blocks.count; end++)
        for (struct junction *leaf = &junctions[end];
             leaf->unknown == 1 && leaf != junction_at(junctions, OUTSIDE);) {
            size_t i = leaf->unknown_index;
            bool begins_here = junction_at(junctions, entry_of((int)i)) == leaf;
            struct junction *other = junction_at(junctions, entry_of((int)i) + begins_here);
            graph->blocks.at[i].basic.runs = fmax(begins_here ? leaf->surplus : -leaf->surplus, 0);
            other->surplus += leaf->surplus;
            other->unknown_index ^= i;
            other->unknown--;
            leaf->unknown = 0;
            leaf = other;
        }
    free(junctions);
}

/* Returns whether it learnt anything. */
static bool solve_ways_out(struct graph_block *block)
{
    double *ways = block->ways, *runs = &block->basic.runs;
    if (isnan(*runs) + isnan(ways[WAY_NEXT]) + isnan(ways[WAY_TAKEN]) != 1)
        return false;
    if (isnan(*runs))
        *runs = ways[WAY_NEXT] + ways[WAY_TAKEN];
    for (enum way way = 0; way < WAYS; way++)
        if (isnan(ways[way]))
            ways[way] = fmax(*runs - ways[!way], 0);
    return true;
}

static bool solve_ways_in(struct code_graph *graph, const unsigned *ways_in)
{
    struct inflow {
        double sum;
        unsigned known;
    } *inflows = allocate(graph->blocks.count, sizeof *inflows);
    bool has_learnt = false;
    list_each (block, graph->blocks)
        for (enum way way = 0; way < WAYS; way++)
            if (block_has_way(block, way) && way_target(block, way) != NO_BLOCK &&
                !isnan(block->ways[way])) {
                inflows[way_target(block, way)].sum += block->ways[way];
                inflows[way_target(block, way)].known++;
            }
    list_each (block, graph->blocks)
        for (enum way way = 0; way < WAYS; way++) {
            int target = way_target(block, way);
            if (target == NO_BLOCK || !block_has_way(block, way))
                continue;
            double *runs = &graph->blocks.at[target].basic.runs;
            unsigned unknown = ways_in[target] - inflows[target].known;
            if (isnan(*runs) && !unknown)
                *runs = inflows[target].sum;
            else if (!isnan(*runs) && unknown == 1 && isnan(block->ways[way]))
                block->ways[way] = fmax(*runs - inflows[target].sum, 0);
            else
                continue;
            has_learnt = true;
        }
    free(inflows);
    return has_learnt;
}

void flow_solve(struct code_graph *graph)
{
    bool *is_entry = allocate(graph->blocks.count, sizeof *is_entry), has_learnt = true;
    unsigned *ways_in = count_ways_in(graph, is_entry);
    solve_blocks(graph, is_entry);
    list_each (block, graph->blocks) {
        block->ways[WAY_NEXT] = block_has_way(block, WAY_NEXT) ? block->basic.exits : 0;
        block->ways[WAY_TAKEN] = block_has_way(block, WAY_TAKEN) ? NAN : 0;
    }
    for (int pass = 0; has_learnt && pass < MOST_EDGE_PASSES; pass++) {
        has_learnt = false;
        list_each (block, graph->blocks)
            has_learnt |= solve_ways_out(block);
        has_learnt |= solve_ways_in(graph, ways_in);
    }
    list_each (block, graph->blocks)
        block->basic.runs = fmax(block->basic.runs, 0);
    free(ways_in);
    free(is_entry);
}

/* The edges into a loop, or out of it. */
struct crossings {
    double flow;  /* NAN if that of one is not known */
    double bound; /* an edge is taken no more often than the blocks at its ends run */
};

static void add_crossing(struct crossings *crossings, const struct code_graph *graph,
                         const struct graph_block *block, enum way way)
{
    int target = way_target(block, way);
    crossings->flow += block->ways[way];
    crossings->bound += !isnan(block->ways[way]) ? block->ways[way]
                        : target == NO_BLOCK
                            ? block->basic.runs
                            : fmin(block->basic.runs, graph->blocks.at[target].basic.runs);
}

/* Threads enter some loops in the original code, uncounted, but leave them from the copy. A test at
 * the top of a loop runs once more for each entry than its body. */
struct loop_counts flow_through_loop(const struct code_graph *graph, int loop)
{
    const struct graph_block *header = &graph->blocks.at[graph->loops.at[loop].header];
    struct crossings in = { 0, 0 }, out = { 0, 0 };
    bool is_tested_first = header->basic.taken != graph->loops.at[loop].header;
    list_each (block, graph->blocks) {
        bool is_inside = code_graph_loop_holds(graph, loop, (int)(block - graph->blocks.at));
        for (enum way way = 0; way < WAYS; way++) {
            if (!block_has_way(block, way) ||
                is_inside == code_graph_loop_holds(graph, loop, way_target(block, way)))
                continue;
            add_crossing(is_inside ? &out : &in, graph, block, way);
            is_tested_first &= !is_inside || block == header;
        }
    }
    double entries = !isnan(header->basic.exits) ? header->basic.exits : fmax(in.flow, out.flow);
    if (isnan(entries))
        entries = in.bound > 0 && in.bound < out.bound ? in.bound : out.bound;
    entries = fmin(entries, header->basic.runs);
    return (struct loop_counts){ header->basic.runs - (is_tested_first ? entries : 0), entries };
}
