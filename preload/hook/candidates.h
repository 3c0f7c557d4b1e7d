/* The entry points of one module that are to be hooked, each under the best of its names. */
#ifndef TACHO_HOOK_CANDIDATES_H
#define TACHO_HOOK_CANDIDATES_H

#include "abi/environment.h"
#include "arch/detour.h"
#include "hook/blas_routines.h"
#include "hook/symbols.h"

#define TOO_MANY_HOOKS "the limit of 8192 hooked functions is reached"

struct candidate {
    uintptr_t address;
    size_t size;
    const char *name;
    size_t name_length;
    int name_rank;
    struct blas_name blas;
    const char *refusal;
    struct detour detour;
    uint64_t patterns[MAX_SYMBOL_PATTERNS / 64];        /* a bit for each that matches */
    uint64_t naming_patterns[MAX_SYMBOL_PATTERNS / 64]; /* those that match the chosen name */
};

struct candidates {
    struct candidate *at;
    unsigned count;
};

/* Remembers what the program imports: of several aliases, that is the one to show. */
void candidates_learn_imports(const struct symbol_file *program);

/* The names are valid while the file is open. False if there was no memory. */
bool candidates_collect(const struct symbol_file *file, const struct module *module, bool want_blas,
                        struct candidates *candidates);
void candidates_free(struct candidates *candidates);

/* The next pattern after `after` that has its bit set, or NO_PATTERN. */
int candidate_next_pattern(const uint64_t *bits, int after);

#endif
