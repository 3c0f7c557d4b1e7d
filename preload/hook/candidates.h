/* The entry points of one module that are to be hooked, each under the best of its names. */
#ifndef TACHO_HOOK_CANDIDATES_H
#define TACHO_HOOK_CANDIDATES_H

#include "hook/symbol_source.h"
#include "isa/detour.h"
#include "loader/module.h"
#include "regions/blas_routines.h"
#include "regions/patterns.h"

#define TOO_MANY_HOOKS "the limit of 8192 hooked functions is reached"

struct candidate {
    uintptr_t address;
    size_t size;
    struct symbol_stem name; /* of its region; the piece is whole if it has a region of its own */
    int name_rank;
    struct blas_name blas;
    const char *refusal;
    struct detour detour;
    struct pattern_set patterns;        /* those that match */
    struct pattern_set naming_patterns; /* those that match the chosen name */
};

struct candidates {
    struct candidate *at;
    unsigned count;
    bool any_blas;
    bool any_asked_for; /* else all are hooked only to count FLOPs */
};

/* Remembers what the program imports: of several aliases, that is the one to show. */
void candidates_learn_imports(const struct elf_file *program);

/* The names are valid while the source is open. */
void candidates_collect(const struct symbol_source *source, const struct module *module,
                        bool want_blas, struct candidates *candidates);
void candidates_free(struct candidates *candidates);

/* NULL, or why functions must not be hooked, whatever their code looks like. */
const char *refusal_for_module(const struct module *module);
const char *refusal_for_symbol(const char *symbol);

#endif
