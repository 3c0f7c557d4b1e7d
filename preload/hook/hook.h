/* One hooked entry point. It lives beside its thunk and goes when its library does. */
#ifndef TACHO_HOOK_HOOK_H
#define TACHO_HOOK_HOOK_H

#include "base/memory.h"
#include "regions/blas_routines.h"

struct hook {
    uintptr_t entry, original; /* what was hooked, and what runs its code now */
    uint32_t region;
    bool asked_for; /* else it is hooked only to count FLOPs */
    bool is_mpi;
    struct blas_name blas;
    struct span library;
};

#endif
