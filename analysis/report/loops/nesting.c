#include "report/loops/nesting.h"

typedef LIST(int) indices;

struct node {
    int first, last; /* its number in the search, from 1, and the highest of its descendants' */
    int ways_tried;
    int outermost;   /* the header of a loop that is known to hold it, or itself */
    int own_loop;    /* that it is the header of */
    indices sources; /* of the edges that lead to it; for a header, into its whole loop */
};

struct search {
    struct code_graph *graph;
    struct node *nodes;
    indices order;
};

static void visit(struct search *search, indices *path, int block)
{
    *list_add(&search->order) = block;
    search->nodes[block].first = (int)search->order.count;
    *list_add(path) = block;
}

static void number_from(struct search *search, int start)
{
    indices path = { 0 };
    for (visit(search, &path, start); path.count;) {
        int block = path.at[path.count - 1];
        struct node *node = &search->nodes[block];
        if (node->ways_tried == WAYS) {
            node->last = (int)search->order.count;
            path.count--;
            continue;
        }
        int target = way_target(&search->graph->blocks.at[block], (enum way)node->ways_tried++);
        if (target != NO_BLOCK && !search->nodes[target].first)
            visit(search, &path, target);
    }
    free(path.at);
}

static bool descends_from(const struct node *node, const struct node *ancestor)
{
    return node->first >= ancestor->first && node->first <= ancestor->last;
}

static int outermost_of(const struct search *search, int block)
{
    int top = block;
    while (search->nodes[top].outermost != top)
        top = search->nodes[top].outermost;
    return search->nodes[block].outermost = top;
}

/* An edge from outside into the middle of the loop is from now on taken to lead to its header. */
static void gather_loop(struct search *search, int header)
{
    struct code_graph *graph = search->graph;
    struct node *top = &search->nodes[header];
    indices pending = top->sources;
    top->sources = (indices){ 0 };
    while (pending.count) {
        int source = pending.at[--pending.count];
        if (!descends_from(&search->nodes[source], top)) {
            *list_add(&top->sources) = source;
            continue;
        }
        if (top->own_loop == NO_LOOP) {
            graph->blocks.at[header].loop = top->own_loop = (int)graph->loops.count;
            *list_add(&graph->loops) = (struct machine_loop){ header, NO_LOOP };
        }
        int member = outermost_of(search, source);
        struct node *node = &search->nodes[member];
        if (member == header)
            continue;
        node->outermost = header;
        if (node->own_loop == NO_LOOP)
            graph->blocks.at[member].loop = top->own_loop;
        else
            graph->loops.at[node->own_loop].parent = top->own_loop;
        list_each (further, node->sources)
            *list_add(&pending) = *further;
    }
    free(pending.at);
}

void nesting_find(struct code_graph *graph)
{
    int count = (int)graph->blocks.count;
    struct search search = { graph, .nodes = allocate(graph->blocks.count, sizeof *search.nodes) };
    for (int block = 0; block < count; block++) {
        search.nodes[block].outermost = block;
        search.nodes[block].own_loop = NO_LOOP;
        for (enum way way = 0; way < WAYS; way++)
            if (way_target(&graph->blocks.at[block], way) != NO_BLOCK)
                *list_add(&search.nodes[way_target(&graph->blocks.at[block], way)].sources) = block;
    }
    /* The entries come first. What is left after them are loops that nothing known leads to. */
    for (int pass = 0; pass < 2; pass++)
        for (int block = 0; block < count; block++)
            if (!search.nodes[block].first && (pass || !search.nodes[block].sources.count ||
                                               graph->blocks.at[block].basic.starts_function))
                number_from(&search, block);
    for (size_t i = search.order.count; i--;)
        gather_loop(&search, search.order.at[i]);
    for (int block = 0; block < count; block++)
        free(search.nodes[block].sources.at);
    free(search.order.at);
    free(search.nodes);
}
