/* Finds the basic blocks that can be reached from an address by jumps. Only bytes that
 * control flow really leads to are decoded, so data among the code is never taken for it. */
#ifndef TACHO_COUNTING_FLOW_GRAPH_H
#define TACHO_COUNTING_FLOW_GRAPH_H

#include "base/bitmap.h"
#include "counting/blocks.h"

enum { MAX_GRAPH_BLOCKS = 16384 };

struct flow_request {
    uintptr_t pc;
    struct bitmap *explored; /* the bytes that earlier graphs have; the new ones are added */
    struct span readable;    /* lies within the span of that bitmap */
    struct span function;    /* the compiled function that holds pc, or empty */
    bool calls_return;       /* even outside such a function, code follows every call */
    bool needs_no_arithmetic;
    unsigned shared_kinds; /* of enum arithmetic_kind: those that hardware counters count */
};

/* Explores what is new of the code around pc, with the global lock. The graph is empty if that
 * lacks the arithmetic that it needs, or if it has a refusal. False if there is no memory. */
bool flow_explore(const struct flow_request *request, struct flow_graph *graph);
void flow_graph_free(struct flow_graph *graph);

/* The block that holds the address, or NULL. */
struct block *flow_block_at(const struct flow_graph *graph, uintptr_t address);

#endif
