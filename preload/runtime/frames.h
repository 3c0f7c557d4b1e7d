/* Steps from a sampled function to its caller, by the unwind tables that exceptions use.
 *
 * It is safe in a signal handler: it takes no lock, and reads the stack only where the kernel says
 * that it can. It follows the stack pointer, the frame pointer and the return address, which is
 * all that compiled code needs. Our return stubs, thunks and copies never appear as frames.
 *
 * Much hand-written assembly has no table. There the stack is searched for a return address in the
 * same module, or in a stub, from which the tables lead on. If there is none, the walk ends. */
#ifndef TACHO_RUNTIME_FRAMES_H
#define TACHO_RUNTIME_FRAMES_H

#include "arch/cpu.h"
#include "base/object_table.h"

struct frame {
    uintptr_t pc; /* in a caller, it lies within the call */
    uintptr_t sp;
    struct cpu_links links;
    struct dl_find_object module;
    uintptr_t function;      /* where the callee starts, or 0 if it has no table */
    uintptr_t readable_page; /* of the stack */
    bool is_caller;
    bool follows_gap; /* a search led here, and may have passed over frames */
};

/* All are false if the frame cannot be found, or its code is in no module. */
bool frame_of_context(struct frame *frame, const ucontext_t *context);
bool frame_step_to_caller(struct frame *frame);

/* That of the function which calls this one, for use until it returns. */
bool frame_of_caller(struct frame *frame);

/* Steps out of a library's _init. It has no table, and two words on the stack. */
bool frame_leave_initialiser(struct frame *frame);

#endif
