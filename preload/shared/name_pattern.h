/* One item of --symbols, and which symbols it means. docs/slow-program.md has the rules for users.
 * Nothing here allocates. */
#ifndef TACHO_SHARED_NAME_PATTERN_H
#define TACHO_SHARED_NAME_PATTERN_H

#include "shared/source_name.h"

/* Like list_next, except that a C++ name keeps its commas and spaces. */
size_t name_list_next(const char **cursor, const char **item);

struct name_pattern {
    const char *text;   /* as it was given */
    const char *tidied; /* by source_name_tidy */
    const char *folded; /* in small letters, for Fortran */
    const char *key;    /* a word that is in every mangled symbol that matches; may be empty */
    bool is_glob, is_one_word;
};

static inline size_t name_pattern_bytes(size_t length)
{
    return 4 * (length + 1);
}

/* The pattern lives in the storage, which has name_pattern_bytes. */
struct name_pattern name_pattern_make(const char *item, size_t length, char *storage);

/* One symbol, and the forms of its name. They are made when a pattern first needs them. */
struct symbol_forms {
    /* The user supplies these two, as the library may not use the program's stack or locale. */
    void (*write_source_name)(struct symbol_stem stem, char *name, size_t size);
    bool (*glob_matches)(const char *glob, const char *text);

    struct symbol_stem stem;
    const char *symbol, *whole; /* the symbol without its version, and the stem */
    bool has_source, is_fortran;
    char symbol_copy[SOURCE_NAME_BYTES], whole_copy[SOURCE_NAME_BYTES];
    char source[SOURCE_NAME_BYTES], shortened[SOURCE_NAME_BYTES];
};

/* The symbol must stay valid while the forms are in use. */
void symbol_forms_set(struct symbol_forms *forms, const char *symbol);

enum name_match {
    MATCH_NONE,
    MATCH_PIECE,  /* only with its suffix, as in "smooth.part.0" */
    MATCH_SYMBOL, /* the symbol of its function */
    MATCH_SOURCE, /* the name of its function in the source */
};

enum name_match name_pattern_match(const struct name_pattern *pattern, struct symbol_forms *forms);

#endif
