/* PAPI, loaded at the start into a link-map namespace of its own.
 *
 * There it gets a second C library, so it shares no allocator, errno, locale or strtok state
 * with the program, and a program that uses PAPI itself keeps an instance of its own. */
#ifndef TACHO_LOADER_NAMESPACE_H
#define TACHO_LOADER_NAMESPACE_H

#include <stdbool.h>
#include <stddef.h>

/* A library's functions are listed once, as LIST(X) that calls X(name) for each. The list makes
 * both the structure of pointers and the names for namespace_load. */
#define FUNCTION_POINTER(name) __typeof__(name) *(name);
#define FUNCTION_NAME(name) #name,

/* What __tls_get_addr takes. */
struct tls_index {
    unsigned long module, offset;
};

struct isolated_library {
    void *handle;
    char failure[256]; /* set once loading has failed; it is not tried again */
};

/* Fills pointers with the NULL-terminated names. It takes the dynamic loader's locks, so it may
 * be called only while the process has one thread, and not with the global lock. */
bool namespace_load(struct isolated_library *library, const char *file, const char *const *names,
                    void *pointers);

/* A symbol of the library or of one that it needs, or NULL. */
void *namespace_symbol(const struct isolated_library *library, const char *name);

/* Makes the library's own calls to a C library function go to ours, which no preload does here. */
bool namespace_redirect(const struct isolated_library *library, const char *name,
                        void (*replacement)(void));

/* fnmatch, free of the program's locale and allocator. Matching needs the global lock. Preparing
 * loads the second C library, as namespace_load does, and returns NULL or why it cannot. */
const char *namespace_prepare_globs(void);
bool namespace_glob_matches(const char *glob, const char *text);

#endif
