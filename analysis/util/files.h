/* Paths, reading the kernel's small files, and cleaning up after temporary ones. */
#ifndef TACHO_UTIL_FILES_H
#define TACHO_UTIL_FILES_H

#include <stdbool.h>

/* As dirname gives it for a file. The caller frees it. */
char *path_directory(const char *path);

/* The rest of the file's first line that starts with `key`, or NULL. The caller frees it. */
char *file_line_after(const char *directory, const char *name, const char *key);

/* The number that it starts with, or NAN. */
double file_number_after(const char *directory, const char *name, const char *key);

/* Removes a directory and its contents without following links. Returns false, with errno set, if
 * something could not be removed. */
bool remove_tree(const char *path);

#endif
