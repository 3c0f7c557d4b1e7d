/* Loads a self-contained library without the dynamic loader.
 *
 * The instruction decoder is first needed inside the program's dlopen or in a sample. There we must
 * not wait for the loader's locks, which another thread may hold, or a dead one after a fork. So we
 * map and relocate the library ourselves, which also keeps it out of the program's sight.
 *
 * This serves only a library that computes and does nothing else: it has no constructors to run and
 * no thread-local variables, and it may call only memcpy, memset and strlen. */
#ifndef TACHO_LOADER_PRIVATE_LIBRARY_H
#define TACHO_LOADER_PRIVATE_LIBRARY_H

#include <stdbool.h>

/* Looks in LD_LIBRARY_PATH, in our own run path and then in the directory, and fills pointers with
 * the functions of the NULL-terminated names. Safe in a signal handler. */
bool private_library_load(const char *file_name, const char *directory, const char *const *names,
                          void *pointers);

#endif
