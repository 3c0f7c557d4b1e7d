/* Steps from a function's frame to its caller's. README.md in this folder says how.
 *
 * It is safe in a signal handler: it takes no lock, and reads nothing that could fault. Our return
 * stubs, thunks and copies never appear as frames. `own` is the walked thread's stack. */
#ifndef TACHO_UNWIND_WALK_H
#define TACHO_UNWIND_WALK_H

#include "unwind/frame.h"

void walk_from_context(struct walk *walk, struct span own, const ucontext_t *context);

/* For a thread that is stopped, with no other register known. */
void walk_from_place(struct walk *walk, struct span own, uintptr_t pc, uintptr_t sp);

/* A call that is under way, by where its return address and the caller's frame pointer are stored,
 * and by the caller's stack pointer. */
struct call_slots {
    uintptr_t return_slot, fp_slot, sp;
};

/* The call of the function that this stands in. On both architectures, its frame pointer leads to
 * the caller's and to the return address. */
#define OWN_CALL_SLOTS()                                                             \
    ((struct call_slots){ (uintptr_t)__builtin_frame_address(0) + sizeof(uintptr_t), \
                          (uintptr_t)__builtin_frame_address(0),                     \
                          (uintptr_t)__builtin_dwarf_cfa() })

/* Starts at the caller, and lays the trail. False if there is none. */
bool walk_from_call(struct walk *walk, struct span own, struct call_slots slots,
                    struct trail *trail);

/* Starts at the function which calls this one, for use until it returns. */
bool walk_from_here(struct walk *walk, struct span own);

/* After anything but STEPPED, the frame is of no further use. */
enum step walk_step(struct walk *walk);

/* Steps out of a library's _init. It has no table, and two words on the stack. */
bool walk_leave_initialiser(struct walk *walk);

#endif
