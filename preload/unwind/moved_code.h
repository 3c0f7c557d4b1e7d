/* Where each instruction that we have moved came from.
 *
 * Hooks and counted code run the program's instructions at other addresses. A sample, and an
 * unwinder that a signal has started, need the address that the program knows. */
#ifndef TACHO_UNWIND_MOVED_CODE_H
#define TACHO_UNWIND_MOVED_CODE_H

#include "base/memory.h"

/* Holds from its offset in the moved code up to the next origin's. */
struct origin {
    uintptr_t address;
    uint32_t offset;
    uint8_t stack_bytes; /* that our own instructions have put on the stack at this point */
    bool is_verbatim;    /* the address advances with the offset; else this is code of ours */
    uint8_t saved;       /* the emitter's own note of which registers those bytes hold */
    uint8_t frame_words; /* from the stack pointer to just above the return address, or 0 */
};

/* Its writer lists the origins in order of offset. */
struct moved_code {
    struct span code;
    struct origin *origins;
    unsigned origin_count;
    void *owner; /* the counted copy that this is or leads to; NULL for a hook's thunk */
};

static inline void moved_code_mark(struct moved_code *moved, const uint8_t *at,
                                   struct origin origin)
{
    origin.offset = (uint32_t)((uintptr_t)at - moved->code.start);
    moved->origins[moved->origin_count++] = origin;
}

/* Before any thread can enter the code. One thread at a time may add or remove. False if there is
 * no room. */
bool moved_code_add(const struct moved_code *moved);

/* Once no thread can be in the code that starts in this span. */
void moved_code_remove(struct span span);

bool moved_code_exists(void);

struct code_place {
    uintptr_t address;
    unsigned stack_bytes, saved, frame_words;
    void *owner;
};

/* False if the address is not in moved code. It takes no lock. */
bool moved_code_find(uintptr_t address, struct code_place *place);

/* For an address in a hook's return stub, the return address that it stands for and what it has put
 * on the stack. False for any other. isa/ supplies this, since it lays the stubs out. */
bool return_stub_origin(uintptr_t address, struct code_place *place);

#endif
