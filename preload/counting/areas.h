/* The stretches of code that we have looked at, and what we may do to each.
 *
 * Compiled code is patched where its pages are private and read-only, until the program changes any
 * of them. Generated code may be freed, moved or rewritten at any time, so it depends on who made
 * it:
 *
 *   - LLVM (for numba and Julia), oneDNN and MKL write a function once, and run it until they free
 *     it. We know their code by who made it executable, and patch it until its protection changes
 *     or it is unmapped. If they reuse it without either, they overwrite our jumps too.
 *   - Any other generator's code is never written to. If the program handles faults, it may look
 *     their addresses up, and so its code is not run from a copy either.
 *
 * A library can be unloaded at any moment unless a thread is running in it. So a sample writes only
 * to the area that it is in, except to begin or end a bare turn: see turns/switching.h.
 *
 * All but code_areas_are_affected_by and code_areas_are_being_filled needs the global lock. */
#ifndef TACHO_COUNTING_AREAS_H
#define TACHO_COUNTING_AREAS_H

#include "base/memory_changes.h"
#include "counting/copy.h"
#include "loader/module.h"

struct code_area {
    struct span code; /* empty while the entry is free */
    uint32_t stamp;   /* of its module, or NO_STAMP for generated code */
    enum code_access access;
    bool has_gaps;            /* some of its arithmetic could not be copied */
    const char *refusal;      /* why some or all of it is left alone, or NULL */
    bool was_searched;        /* for hazards */
    uint64_t next_look_ticks; /* for generated code in which no arithmetic was found */
    struct bitmap explored;
    struct copy *newest_copy;
};

/* The area that holds the address, new if need be. module is NULL for generated code. Returns NULL,
 * and the limit that was met, if there can be none. */
struct code_area *code_area_at(const struct module *module, uintptr_t address,
                               enum limit_flag *limit);

/* The copied block that holds the address, or NULL. A copy of code that has changed is dropped. */
struct block *code_area_find_block(struct code_area *area, uintptr_t address, struct copy **copy);

/* Retires its copies, and makes no more. Returns whether it had any. */
bool code_area_retire(struct code_area *area, const char *reason);

/* The same for all areas whose modules are still loaded. None may be unloaded meanwhile. */
void code_areas_retire_all(const char *reason);

/* Whether the address is in the LLVM of a program that uses it to generate code. Julia adds to an
 * area without telling us, so this is the only sign that new code is about to run. */
bool code_areas_are_being_filled(uintptr_t address);

bool code_areas_are_affected_by(const struct memory_change *change);
bool code_areas_prepare_for(const struct memory_change *change);

/* Retires the areas that have a copy in these pages. */
void code_areas_vacate(struct span pages);

/* The next that has copies, from *cursor on; start with 0. Its library may have gone. */
struct code_area *code_area_next(unsigned *cursor);

#endif
