/* How FLOPs are counted with no counter and no symbol.
 *
 * When a sample lands in code that is new to us, we find its basic blocks and write a copy in which
 * blocks count how often they run (see counter_plan.h). In every block with arithmetic, one
 * instruction of the original is replaced by a jump to the same place in the copy. A thread that
 * takes any of these stays in the copy until it calls, returns or jumps out, so a hot loop pays
 * for one addition and for no extra jumps. Calls are made from the original, so return addresses
 * are unchanged.
 *
 * A block with no instruction long enough is counted when it is reached within the copy, so the
 * blocks that lead into such a loop are patched instead. If a sample finds a thread in the original
 * of one, a shorter instruction is made to serve (see isa/patch.h), and the sample moves
 * that thread into the copy. Code that we must not write to is counted by such moves alone.
 *
 * A copy that is no longer safe is retired: its patches go, and the next signal that finds a thread
 * in it takes that thread back to the original.
 *
 * Except for reading a copy's graph, all of this needs the global lock. */
#ifndef TACHO_COUNTING_COPY_H
#define TACHO_COUNTING_COPY_H

#include "counting/flow_graph.h"
#include "shared/vocabulary.h"
#include "unwind/moved_code.h"

#include <sys/mman.h>

/* What we may do to the original. */
enum code_access {
    ACCESS_PROTECTED, /* patch it, making it writable for that moment */
    ACCESS_WRITABLE,  /* patch it; the program keeps it writable */
    ACCESS_READ_ONLY, /* never write to it */
    ACCESS_NONE,      /* not even run it elsewhere */
};

/* How the program keeps code that we may patch. */
static inline int code_access_protection(enum code_access access)
{
    return PROT_READ | PROT_EXEC | (access == ACCESS_WRITABLE ? PROT_WRITE : 0);
}

/* Never freed or moved: a thread may be in it, or looking at it, at any time. */
struct copy {
    struct span original, code;
    struct span resting; /* from the first block that has a group to the last, or empty */
    struct flow_graph graph;
    enum code_access access;
    _Atomic bool is_retired;
    struct copy *older;
};

struct copy_request {
    struct span neighbourhood; /* the copy must lie within a jump's reach of all of it */
    uintptr_t sampled_at;      /* lies outside code that is copied only in case it is hot */
    struct mapping mapping;    /* that holds the original */
    enum code_access access;
    bool is_blas_code;
    bool wants_running_sum; /* it also gets one if there is no room for block counters */
};

/* Copies the graph, adds the copy to the list, and patches the original. The copy then owns the
 * graph. Returns NULL, and the limit that was met, if it cannot. */
struct copy *copy_make(const struct flow_graph *graph, const struct copy_request *request,
                       struct copy **list, enum limit_flag *limit);

/* For a block that has no patch yet. */
void copy_patch_short_instruction(struct copy *copy, struct block *block,
                                  const struct mapping *mapping);

/* With no lock, for a thread that was interrupted in the copy, at what came from `origin`: if that
 * is in a loop with no counter, adds the trips that it has made so far. */
void copy_count_trips(const struct copy *copy, const ucontext_t *context, uintptr_t origin);

/* These two make the blocks that have a group rest, or count again, and are false if they could
 * not. The first takes their patches out of the original, which must be open. The second makes
 * their gates lead there from the copy. A gate may lead to its own block's patch, so the two must
 * never be in place together. */
bool copy_switch_original(struct copy *copy, bool rests);
bool copy_switch_gates(struct copy *copy, bool rests);

/* It undoes patches as patch_undo does, within `code`, so patch_close must follow. */
void copy_retire(struct copy *copy, struct span code);

/* The copy that an address is in, and the place there; or NULL. It takes no lock. */
static inline struct copy *copy_at(uintptr_t address, struct code_place *place)
{
    return moved_code_find(address, place) ? place->owner : NULL;
}

/* Whether the original is still what was copied. The span is known to be readable. */
bool copy_is_current_within(const struct copy *copy, struct span readable);

static inline bool copy_is_current(const struct copy *copy)
{
    return copy_is_current_within(copy, (struct span){ 0, 0 });
}

#endif
