/* The process's CPython, if it has one. Only what it exports tells of it, so it may be stripped. */
#ifndef TACHO_PYTHON_CPYTHON_H
#define TACHO_PYTHON_CPYTHON_H

#include "base/span.h"
#include "python/layouts.h"

#include <link.h>
#include <pthread.h>
#include <stdbool.h>

struct cpython {
    const struct link_map *_Atomic module; /* NULL if there is none */
    const void *dynamic;                   /* the loader reuses a link map, but not with this */
    const struct python_layout *layout;    /* NULL for a version or build that we do not know */
    unsigned minor;                        /* 0 if it is before 3.9 */
    struct span own_code; /* empty with no layout, or if it is linked into somebody's own code */
    uintptr_t code_type;
    uintptr_t loop, cold_loop; /* where the two parts of _PyEval_EvalFrameDefault start */
    void *(*get_specific)(pthread_key_t key); /* which an old glibc has only in libpthread */
};

extern struct cpython cpython;

/* For each module, at the start or inside dlopen. */
void cpython_notice(const struct link_map *module);

static inline bool cpython_is_in(const struct link_map *module)
{
    return module && module == cpython.module && module->l_ld == cpython.dynamic;
}

/* Notes in the record, once, that there is no layout for it. */
void cpython_note_unknown(void);

#endif
