/* PAPI, loaded at the start into a link-map namespace of its own.
 *
 * There it gets a second C library, so it shares no allocator, errno, locale or strtok state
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

/* Fills pointers with the NULL-terminated names. It takes the dynamic loader's locks, so it may
 * be called only while the process has one thread, and not with the toolbox locked. */
bool toolbox_load(struct tool *tool, const char *file, const char *const *names, void *pointers);

/* A symbol of the tool or of a library that it needs, or NULL. */
void *toolbox_symbol(const struct tool *tool, const char *name);

/* fnmatch, free of the program's locale and allocator. Matching needs the lock. Preparing loads the
 * second C library, as toolbox_load does, and returns NULL or why it cannot. */
const char *toolbox_prepare_globs(void);
bool toolbox_glob_matches(const char *glob, const char *text);

/* Held around every use of a tool that may allocate. */
__attribute__((warn_unused_result)) bool toolbox_lock(void);

/* For undoing patches, which must be possible in every child, and so relies on nothing that a
 * thread of the parent can have left half made. */
__attribute__((warn_unused_result)) bool toolbox_lock_to_undo(void);

/* For fork, which may hold the program's locks and must not wait long. */
__attribute__((warn_unused_result)) bool toolbox_lock_briefly(void);

/* For a signal handler, which may only use what does not allocate. */
__attribute__((warn_unused_result)) bool toolbox_try_lock(void);
void toolbox_unlock(void);

/* In a new child. If the parent's tools were in use at the fork, the child does without. */
void toolbox_after_fork(bool locked_by_forking_thread);

#endif
