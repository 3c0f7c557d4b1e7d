/* PAPI, libelf and Zydis, loaded on demand into a link-map namespace of their own.
 *
 * There they get a second C library, so they share no allocator, errno, locale or strtok state
 * with the program, and a program that uses PAPI itself keeps an instance of its own. */
#ifndef TACHO_BASE_TOOLBOX_H
#define TACHO_BASE_TOOLBOX_H

#include <stdbool.h>
#include <stddef.h>

/* A library's functions are listed once, as LIST(X) that calls X(name) for each. The list makes
 * both the structure of pointers and the names for toolbox_load. */
#define TOOLBOX_POINTER(name) __typeof__(name) *(name);
#define TOOLBOX_NAME(name) #name,

/* What __tls_get_addr takes. */
struct tls_index {
    unsigned long module, offset;
};

struct tool {
    void *handle;
    char failure[256]; /* set once loading has failed; it is not tried again */
};

/* Fills pointers with the NULL-terminated names. It enters the dynamic loader, so it must be
 * called neither with the toolbox locked nor from a signal handler. */
bool toolbox_load(struct tool *tool, const char *file, const char *const *names, void *pointers);

/* A symbol of the tool or of a library that it needs, or NULL. */
void *toolbox_symbol(const struct tool *tool, const char *name);

/* fnmatch, free of the program's locale and allocator. Needs a loaded tool and the lock. */
bool toolbox_glob_matches(const char *glob, const char *text);

/* Held around every use of a tool that may allocate. */
__attribute__((warn_unused_result)) bool toolbox_lock(void);

/* For fork, which may hold the program's locks and must not wait long. */
__attribute__((warn_unused_result)) bool toolbox_lock_briefly(void);

/* For a signal handler, which may only use what does not allocate. */
__attribute__((warn_unused_result)) bool toolbox_try_lock(void);
void toolbox_unlock(void);

/* In a new child. If the parent's tools were in use at the fork, the child does without. */
void toolbox_after_fork(bool locked_by_forking_thread);

#endif
