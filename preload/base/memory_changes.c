#include "base/memory_changes.h"

#include <stdatomic.h>

enum { SLOTS = 64, UNLISTED = SLOTS };

/* A slot is free while its end is 0. Until its start is written, it reaches down to 0. */
static struct {
    _Atomic uintptr_t start, end;
} slots[SLOTS];
static _Atomic int unlisted;

unsigned memory_change_begin(struct span pages)
{
    for (unsigned i = 0; pages.end && i < SLOTS; i++) {
        uintptr_t none = 0;
        if (!slots[i].end && atomic_compare_exchange_strong(&slots[i].end, &none, pages.end)) {
            atomic_store_explicit(&slots[i].start, pages.start, memory_order_relaxed);
            return i;
        }
    }
    unlisted++;
    return UNLISTED;
}

void memory_change_end(unsigned ticket)
{
    if (ticket == UNLISTED) {
        unlisted--;
        return;
    }
    atomic_store_explicit(&slots[ticket].start, 0, memory_order_relaxed);
    atomic_store_explicit(&slots[ticket].end, 0, memory_order_release);
}

bool memory_is_changing(struct span span)
{
    for (unsigned i = 0; i < SLOTS; i++) {
        uintptr_t end = slots[i].end;
        if (spans_overlap(span, (struct span){ slots[i].start, end }))
            return true;
    }
    return unlisted > 0;
}

void memory_changes_after_fork(void)
{
    for (unsigned i = 0; i < SLOTS; i++)
        if (slots[i].end)
            memory_change_end(i);
    unlisted = 0;
}
