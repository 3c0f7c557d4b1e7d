/* Looks for an item of --symbols in files, by the rules that the library hooks by. */
#ifndef TACHO_SYMBOLS_NAME_SEARCH_H
#define TACHO_SYMBOLS_NAME_SEARCH_H

#include "shared/name_pattern.h"

struct name_search {
    struct name_pattern pattern;
    bool is_found;
    char *nearest, *nearest_object; /* NULL if no name that exists is near */
    size_t distance;                /* how many edits turn the pattern into that name */
    char *plain;                    /* the pattern without parameters and template arguments */
    size_t score;                   /* of the nearest name; a lower one is better */
    char *storage;
};

struct name_search name_search_begin(const char *item, size_t length);
void name_search_end(struct name_search *search);

enum name_match name_search_match(const struct name_search *search, const char *symbol);

/* For a name that is shown and is no symbol, as of a function that was only inlined. */
bool name_search_match_label(const struct name_search *search, const char *label);

struct file_traits {
    bool is_readable, is_stripped;
    bool starts_programs, loads_libraries; /* by what it imports */
};

/* Marks those that a function of the file matches. One that it imports counts too, as it must be
 * in some library. */
struct file_traits name_search_in(struct name_search *searches, size_t count, const char *path);

/* Keeps a name of this file if it is the nearest so far. Of equally near ones the first stays, so
 * search the program first. A library's names are many and unrelated, and must be nearer. */
void name_search_for_nearest(struct name_search *search, const char *path, bool is_program);

/* The same for one symbol of the program. */
void name_search_consider(struct name_search *search, const char *symbol);

/* " Did you mean NAME?", with its object unless that is the program, or else "". Allocated. */
char *name_search_suggestion(const struct name_search *search, const char *program);

/* A pattern, cut to suit a message. Allocated. */
char *name_search_label(const struct name_search *search);

#endif
