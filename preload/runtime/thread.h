/* The life of a recorded thread. */
#ifndef TACHO_RUNTIME_THREAD_H
#define TACHO_RUNTIME_THREAD_H

#include "sampling/thread_state.h"

#include <pthread.h>

enum thread_origin { THREAD_NEW, THREAD_FORKED, THREAD_RUNNING };

/* Once, before any other call. */
bool threads_initialise(void);

/* In the creating thread: the state for a thread about to be started, or NULL. All three may be
 * NULL. */
struct thread *thread_prepare(void *(*routine)(void *), void *argument,
                              const pthread_attr_t *attributes);

/* In the creating thread, afterwards. Does the chores that can wait, while the other wakes up. */
void thread_created(void);

/* In the new thread. Its end is noticed however it comes. */
void thread_begin(struct thread *thread, enum thread_origin origin);

/* Starts recording the calling thread, if it was not started through us. */
void thread_adopt(void);

/* With signals blocked: takes the final reading of every live thread. Returns whether, with
 * recording ended, none of them can still be writing to the record. */
bool threads_finish_all(const struct thread *self);

void threads_run_timers(bool running);

/* In a new child, before its record exists: lets go of all that belongs to the parent's threads.
 * Returns the forking thread's state, cleared, or NULL. */
struct thread *threads_after_fork(struct thread *forking);

#endif
