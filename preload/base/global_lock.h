/* The one lock under which we call PAPI, hook a library, and copy or patch code. runtime/process.h
 * gives the order in which our locks are taken. */
#ifndef TACHO_BASE_GLOBAL_LOCK_H
#define TACHO_BASE_GLOBAL_LOCK_H

#include <stdbool.h>
#include <stddef.h>

__attribute__((warn_unused_result)) bool global_lock(void);

/* For undoing patches, which must be possible in every child, and so relies on nothing that a
 * thread of the parent can have left half made. */
__attribute__((warn_unused_result)) bool global_lock_to_undo(void);

/* For fork, which may hold the program's locks and must not wait long. */
__attribute__((warn_unused_result)) bool global_lock_for_fork(void);

/* For a signal handler, which may only use what does not allocate. */
__attribute__((warn_unused_result)) bool global_lock_try(void);
void global_unlock(void);

/* In a new child. If another thread held it at the fork, the child can only undo. */
void global_lock_after_fork(bool locked_by_forking_thread);

/* From now on, whoever takes it with global_lock has one shared set of these thread-local
 * variables, which begins as the caller's. False if they are too many. */
bool global_lock_lend_storage(const void *own, size_t bytes);

#endif
