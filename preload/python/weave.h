/* Puts a thread's Python frames among its native ones. */
#ifndef TACHO_PYTHON_WEAVE_H
#define TACHO_PYTHON_WEAVE_H

#include "python/frames.h"
#include "store/stack_tree.h"

/* Of a deeper chain, both ends are kept. A weave adds no more frames than the last. */
enum {
    PYTHON_INNER_FRAMES = 128,
    PYTHON_OUTER_FRAMES = 48,
    PYTHON_FRAMES = PYTHON_INNER_FRAMES + PYTHON_OUTER_FRAMES + 3,
};

struct weave {
    struct stack_frame *frames; /* the innermost first, with room for PYTHON_FRAMES more */
    unsigned count;
    bool is_cut;        /* it no longer is if Python's frames supply the outer end */
    bool has_gap;       /* out: among Python's frames */
    unsigned innermost; /* out: the index of that Python frame */
};

/* False, and nothing has changed, if the thread has no Python frame. */
bool python_weave(struct weave *weave, struct python_thread *thread, bool is_calling_thread);

/* For a native frame in the interpreter's module, by where its function starts. */
void python_mark_frame(struct stack_frame *frame, uintptr_t function);

#endif
