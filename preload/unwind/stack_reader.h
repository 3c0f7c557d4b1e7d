/* Reads a stack that may hold anything, without a fault.
 *
 * A walk reads only above the stack pointer that it began with. The thread's own stack cannot be
 * unmapped under it, so that is read in place. Any other, such as a coroutine's or a signal
 * handler's, has no known end, and what follows it may go at any time: the kernel copies from it.
 */
#ifndef TACHO_UNWIND_STACK_READER_H
#define TACHO_UNWIND_STACK_READER_H

#include "base/span.h"

enum { TRAIL_WORDS = 240, STACK_WINDOW_BYTES = 512 };

/* The words that decided a walk. Another that starts from the same place, and finds them unchanged,
 * would take the same way, so a check of them can stand in for it. */
struct trail {
    uintptr_t base;
    unsigned count;
    bool is_broken; /* it could not hold all that the walk depended on */
    struct {
        int32_t offset;
        uint32_t value;
    } words[TRAIL_WORDS];
};

/* It reads in the order of the walk, and so no word that a new walk would not. */
static inline bool trail_holds(const struct trail *trail)
{
    for (unsigned i = 0; i < trail->count; i++)
        if (*(const uint32_t *)(trail->base + (uintptr_t)trail->words[i].offset) !=
            trail->words[i].value)
            return false;
    return true;
}

struct stack_reader {
    struct span own;    /* the thread's stack, or empty if that is not known */
    struct span bounds; /* of what may be read now */
    bool is_on_own;
    uintptr_t ready; /* the page that is known to be readable, or the start of the window */
    uintptr_t window[STACK_WINDOW_BYTES / sizeof(uintptr_t)];
    struct trail *trail; /* or NULL */
};

/* At the start of a walk, and wherever it passes to a stack that may be another. */
void stack_reader_move(struct stack_reader *reader, uintptr_t sp);

bool stack_reader_peek(struct stack_reader *reader, uintptr_t address, uintptr_t *word);

/* The same for a word that the walk depends on. It is 0 where it cannot be read. */
uintptr_t stack_reader_load(struct stack_reader *reader, uintptr_t address);

static inline void stack_reader_break_trail(struct stack_reader *reader)
{
    if (reader->trail)
        reader->trail->is_broken = true;
}

#endif
