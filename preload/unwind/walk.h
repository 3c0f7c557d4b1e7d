/* Steps from a function's frame to its caller's. README.md in this folder says how.
 *
 * It is safe in a signal handler: it takes no lock, and reads the stack only where the kernel says
 * that it can. Our return stubs, thunks and copies never appear as frames. */
#ifndef TACHO_UNWIND_WALK_H
#define TACHO_UNWIND_WALK_H

#include "cpu/cpu.h"
#include "loader/object_table.h"

struct frame {
    uintptr_t pc; /* in a caller, it lies within the call */
    uintptr_t sp;
    struct cpu_links links;
    struct dl_find_object module;
    uintptr_t function;      /* where the callee starts, or 0 if it has no table */
    uintptr_t readable_page; /* of the stack */
    bool is_caller;
    bool follows_gap; /* a scan of the stack led here, and may have passed over frames */
};

/* All are false if the frame cannot be found, or its code is in no module. */
bool frame_of_context(struct frame *frame, const ucontext_t *context);
bool frame_step_to_caller(struct frame *frame);

/* That of the function which calls this one, for use until it returns. */
bool frame_of_caller(struct frame *frame);

/* Steps out of a library's _init. It has no table, and two words on the stack. */
bool frame_leave_initialiser(struct frame *frame);

#endif
