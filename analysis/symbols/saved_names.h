/* The names that a record directory keeps, so that its report needs none of the files that ran.
 * docs/formats.md describes the file. */
#ifndef TACHO_SYMBOLS_SAVED_NAMES_H
#define TACHO_SYMBOLS_SAVED_NAMES_H

#include "symbols/code_origin.h"
#include "symbols/known_functions.h"

/* A zeroed one is ready. */
struct saved_names {
    LIST(struct known_functions *) modules;
    LIST(char *) unread; /* directories, whose names are read when one is first needed */
    bool met_newer_file; /* which must not be replaced */
};

/* Takes in the names that a directory has, if any. */
void saved_names_add_directory(struct saved_names *names, const char *directory);

/* Forgets the directories whose names were not needed. */
void saved_names_drop_unread(struct saved_names *names);

/* Takes in the symbols that the library recorded. */
void saved_names_add_recording(struct saved_names *names, const struct recording *recording);

/* code_origin_of, except that generated code with no names anywhere has one origin in all
 * processes. */
struct code_origin saved_names_origin(struct saved_names *names, const struct recording *recording,
                                      const struct loaded_module *module);

/* It belongs to `names`, and is empty if nothing is known yet. */
struct known_functions *saved_names_of(struct saved_names *names, const struct code_origin *origin);

/* Replaces the directory's file if more is known now. Returns 0 or an errno. */
int saved_names_write(struct saved_names *names, const char *directory, mode_t mode);

void saved_names_free(struct saved_names *names);

#endif
