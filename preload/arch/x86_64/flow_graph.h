/* Finds the basic blocks that can be reached from an address by direct jumps. Only bytes that
 * control flow really leads to are decoded, so data among the code is never taken for it. */
#ifndef TACHO_ARCH_X86_64_FLOW_GRAPH_H
#define TACHO_ARCH_X86_64_FLOW_GRAPH_H

#include "base/module.h"

enum { MAX_GRAPH_BLOCKS = 16384, NO_OFFSET = UINT16_MAX };

struct block {
    uintptr_t start;
    uintptr_t target; /* of the jump that ends it, or 0 */
    uintptr_t copy;
    uint32_t flops;
    uint16_t size, instructions;
    uint16_t body_size;  /* without the instruction that ends it */
    uint16_t site;       /* offset of an instruction that a jump can replace, or NO_OFFSET */
    uint16_t dead_flags; /* offset of the last one that sets all flags afresh, or NO_OFFSET */
    uint8_t condition;
    enum __attribute__((packed)) block_end {
        END_FALL,   /* into the next block */
        END_BRANCH, /* to target if the condition holds, else on */
        END_JUMP,
        END_LEAVE, /* by a return or an indirect jump */
        END_STAY,  /* in a call or the like, which runs at its original address */
    } end;
    bool is_masked, is_crowded;
    _Atomic bool is_patched, is_hopeless;
};

struct flow_graph {
    struct block *blocks; /* by address */
    unsigned count;
};

/* Before the rest. False if there is no memory. */
bool flow_prepare(void);

bool flow_is_explored(uintptr_t address);

/* Explores what is new of the code around pc. The blocks are valid until the next call.
 * One thread at a time. False if there is no room to remember more code. */
bool flow_explore(const struct module *module, uintptr_t pc, struct flow_graph *graph);

/* After the code there has been unloaded. */
void flow_forget(struct span code);

/* The block that holds the address, or NULL. */
struct block *flow_block_at(const struct flow_graph *graph, uintptr_t address);

#endif
