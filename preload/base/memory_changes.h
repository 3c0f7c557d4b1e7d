/* The program's changes to its address space that are under way.
 *
 * We must not read or patch code while another thread protects, replaces or unmaps it. So that
 * thread lists its change here, and then looks whether we have any interest in those pages, in
 * which case it waits for the global lock. We note our interest first, and then look here. One of
 * the two sees the other. None of this takes a lock, or uses thread-local storage. */
#ifndef TACHO_BASE_MEMORY_CHANGES_H
#define TACHO_BASE_MEMORY_CHANGES_H

#include "base/span.h"

struct memory_change {
    struct span pages;
    enum change_kind {
        CHANGE_PROTECTION,
        CHANGE_MAPPING, /* the pages go, get other contents, or get a protection key */
        CHANGE_WISH,    /* the program wants them, if they are free */
    } kind;
    int protection;
    uintptr_t caller;
};

/* Returns what memory_change_end takes. */
unsigned memory_change_begin(struct span pages);
void memory_change_end(unsigned ticket);

bool memory_is_changing(struct span span);

void memory_changes_after_fork(void);

#endif
