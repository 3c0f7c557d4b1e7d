/* Which compiler built some code, and with what flags, as its file says. */
#ifndef TACHO_SYMBOLS_COMPILER_H
#define TACHO_SYMBOLS_COMPILER_H

#include <libelf.h>
#include <stdbool.h>

enum compiler_family {
    COMPILER_UNKNOWN,
    COMPILER_GCC,
    COMPILER_CLANG,
    COMPILER_INTEL,
    COMPILER_NVIDIA,
    COMPILER_RUST,
    COMPILER_GO,
    COMPILER_FAMILIES
};

struct compiler {
    enum compiler_family family;
    bool is_fortran;
    bool has_flags; /* the rest are known */
    int level;      /* of optimisation, from 0 to 3 */
    bool targets_cpu, reorders_arithmetic, ignores_errno, forbids_vectors;
};

/* DWARF's DW_AT_producer, or without that the file's .comment, cut down to the compiler and the
 * flags that bear on speed: the others can hold paths and definitions. NULL if neither says. The
 * caller frees it. */
char *compiler_describe(const char *producer, Elf *elf);

/* From such a description, which may be NULL. */
struct compiler compiler_of(const char *description);

#endif
