/* Cleaning up after temporary files. */
#ifndef TACHO_UTIL_FILES_H
#define TACHO_UTIL_FILES_H

#include <stdbool.h>

/* It follows no link. False, with errno set, if something stays. */
bool remove_tree(const char *path);

#endif
