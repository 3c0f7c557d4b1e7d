/* The record's tree of stacks, which every sample adds its weight to.
 *
 * A node is found by a hash of its whole path, so a known stack costs one look-up. As the room for
 * nodes runs out, new stacks are kept less and less exactly, but none loses its weight. All of this
 * is safe in signal handlers on many threads at once, and takes no lock. */
#ifndef TACHO_STORE_STACK_TREE_H
#define TACHO_STORE_STACK_TREE_H

#include "shared/record.h"

#include <stdbool.h>

struct stack_frame {
    uint64_t address; /* as the record holds it */
    union {
        uintptr_t sp;  /* for the caller's own use; 0 in a mark */
        uint64_t hash; /* which the tree puts in its place */
    };
    uint32_t in_function; /* how far the address lies past its function's start, if that is known */
    uint8_t kind, runtimes;
    uint8_t roles;    /* for the caller's own use, as is the next */
    bool runs_python; /* it is a frame of the interpreter's loop */
};

/* Returns the node of the first frame, whose callers are the others and then the parent, which may
 * be 0. With no frames, that is the parent. 0 if the record has no room at all. */
uint32_t stack_tree_add(uint32_t parent, struct stack_frame *frames, unsigned count);

/* Both do nothing for node 0. */
void stack_tree_add_sample(uint32_t node, uint64_t cpu_ns);
void stack_tree_add_flops(uint32_t node, uint64_t flops);

void stack_tree_after_fork(void);

#endif
