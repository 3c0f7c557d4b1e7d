/* Follows a thread's chain of Python frames, from the innermost out. */
#ifndef TACHO_PYTHON_FRAMES_H
#define TACHO_PYTHON_FRAMES_H

#include "python/reader.h"

/* What a thread remembers, and what lets another read its frames. Zero bytes are nothing. */
struct python_thread {
    uintptr_t state, id; /* its PyThreadState, and its pthread_t */
    bool is_main;
};

struct python_frame {
    uintptr_t code;        /* 0 for a frame that only marks a call from C */
    uintptr_t instruction; /* its address; before 3.11, its offset in bytes */
    uintptr_t entry;       /* or 0: within the C frame that runs this and the frames inside it */
    uint32_t copy;         /* of the bytecode, in a free-threaded build */
    bool is_generator;
};

struct python_walk {
    uintptr_t next, cframe; /* the first is 0 at the end */
    struct python_reader reader;
};

/* On the thread itself. False if it has no state in the interpreter. */
bool python_thread_find(struct python_thread *thread, struct python_reader *reader);

/* The walk's reader must have begun. False if the state is no longer the thread's. */
bool python_walk_begin(struct python_walk *walk, const struct python_thread *thread);

/* False if the frame cannot be read. */
bool python_walk_step(struct python_walk *walk, struct python_frame *frame);

/* A number for where each of the calling thread's frames is, or 0 if there are too many. Only in a
 * hook whose native callers are known to be those of a call from Python. */
uint64_t python_digest(const struct python_thread *thread);

#endif
