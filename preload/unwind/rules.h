/* How to leave the frame at an address. Finding that out takes a search and a run of the CFI
 * program, in memory that is mostly cold, so all threads share a cache of the answers. */
#ifndef TACHO_UNWIND_RULES_H
#define TACHO_UNWIND_RULES_H

#include "unwind/cfi.h"

/* The module that some code is in. All is 0 for generated code. */
struct code_module {
    struct span span;
    const struct link_map *map;
    const void *eh_frame;
    uint64_t key; /* see module_key */
};

enum rule_kind {
    RULE_CFI,
    RULE_OUTERMOST,
    RULE_SIGNAL,   /* a handler returns here, and the kernel has saved the next frame's registers */
    RULE_NO_TABLE, /* or none that we can read */
    RULE_NO_CALL,  /* no table either, and no call returns to it */
};

struct rule {
    enum rule_kind kind;
    uintptr_t function; /* where it starts, or 0 if it has no table */
    struct cfi_row row;
};

/* In a caller, pc is one less than the return address. It takes no lock. */
struct rule rule_at(const struct code_module *module, uintptr_t pc, bool is_caller);

#endif
