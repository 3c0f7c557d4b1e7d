/* The functions of one build of a program or library that have been named so far: from its file,
 * from a record, or from the names that were saved with the records. */
#ifndef TACHO_SYMBOLS_KNOWN_FUNCTIONS_H
#define TACHO_SYMBOLS_KNOWN_FUNCTIONS_H

#include "symbols/code_symbol.h"
#include "symbols/source_place.h"
#include "util/pair_map.h"
#include "util/text_pool.h"

/* One unbroken range of code. A compiler can make several of one function in the source: a .part,
 * a .cold, clones and OpenMP bodies. Those share whole_name and display_name. All text is valid
 * UTF-8. */
struct function {
    uint64_t start, end;
    char *name;         /* the symbol; without one, "+0x" and the start, or "?" if generated */
    char *whole_name;   /* the symbol of the function that it is a piece of, or else the same */
    char *display_name; /* as in the source; display_name_fitted shortens it */
    struct source_position defined; /* once function_table_locate has found it */
    const char *compiler;           /* likewise: see compiler_describe */
    uint8_t *code;                  /* once function_table_code has read it */
    bool has_symbol;
    bool is_lost; /* its file is gone and nothing was saved, so it may be a part of a function */
};

/* It owns all that it points to. A function never moves. */
struct known_functions {
    char *path, *build;          /* as code_origin_path and code_origin_build give them */
    bool is_packaged;            /* its path is one of a system's or a package manager's */
    uint64_t built_unix_ns;      /* when its file was written, or 0 */
    LIST(struct function *) all; /* in order of their start */
    uint64_t longest;            /* of their sizes */
    code_symbols recorded;       /* by the library; the name is empty where there is no symbol */
    code_symbols counted;        /* the extents of counted code, which have empty names too */
    struct pair_map noted;       /* the members of those two */
    LIST(struct source_place *) places; /* the addresses that something is known of */
    struct pair_map place_numbers;
    struct text_pool texts; /* of recorded names, source positions and frames */
    bool has_news;          /* something was found that is not saved yet */
};

/* The narrowest that holds the address, by choice one with a symbol; or NULL. */
struct function *known_functions_at(const struct known_functions *known, uint64_t address);

/* The one with the start, the end and has_symbol of the key, or NULL. */
struct function *known_functions_like(const struct known_functions *known,
                                      const struct function *key);

/* It takes over the text. */
struct function *known_functions_add(struct known_functions *known, struct function function);

/* Adds a copy to `recorded` or `counted`, unless an earlier record has had the same. */
void known_functions_note(struct known_functions *known, code_symbols *list,
                          struct code_symbol symbol);

/* NULL if nothing is known of the address. */
const struct source_place *known_functions_place(const struct known_functions *known,
                                                 uint64_t address);

/* It takes over the list of frames, and replaces what was known of the address. */
const struct source_place *known_functions_set_place(struct known_functions *known,
                                                     struct source_place place);

void known_functions_free(struct known_functions *known);

#endif
