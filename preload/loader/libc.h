/* The C library that the program has, which may be older than the one that we were built for.
 *
 * libtacho.so imports nothing that glibc 2.17's libc.so.6 lacks, since the loader would refuse to
 * start the program. It looks the rest up when it runs. For musl, see base/libc_kind.h. */
#ifndef TACHO_LOADER_LIBC_H
#define TACHO_LOADER_LIBC_H

#include <limits.h>
#include <stdbool.h>

/* Before glibc 2.34, threads and dlopen are in libraries of their own, which we call its parts. */
bool libc_has_parts(void);

/* The path of a file beside the C library. A program can bring its own C library, and a search by
 * name might then find the system's, which does not fit its loader. */
void libc_path_of(const char *file, char path[PATH_MAX]);

/* Loads a part, unless the program has this function of it already. False if it is still missing.
 * It takes the loader's locks, so it may be called only while the process has one thread.
 * The scope is RTLD_LOCAL, or RTLD_GLOBAL, which crashes the loader during a .preinit_array. */
bool libc_load_part(const char *file, const char *function, int scope);

/* What an errno means, in English. Unlike strerror, it takes no lock. */
const char *libc_error_text(int error);

#endif
