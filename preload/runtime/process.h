/* The life of a recorded process image. Every function here keeps errno. */
#ifndef TACHO_RUNTIME_PROCESS_H
#define TACHO_RUNTIME_PROCESS_H

#include "abi/record.h"

#include <stdbool.h>

/* Before anything else. */
void process_prepare(void);

/* Runs a function with signals blocked, on the process's own work stack, with no call of its
 * recorded. It does nothing when called from within another such function. */
void process_run(void (*function)(void *), void *argument);

/* From process_run: opens the record and chooses the events. False if there is to be none. */
bool process_open(void);

/* After process_open and any other set-up: makes this moment the start, and records this thread. */
void process_begin(void);

/* Takes the final readings and closes the record. False if this process has none of its own.
 * After RECORD_SANDBOXED we make no more system calls. */
bool process_finish(enum record_state state);

/* Undoes process_finish, when what was to end the image has failed. A child that has begun a
 * record of its own since is left as it is. */
void process_resume(void);

/* Around anything that makes a child with a copy of our memory. */
void process_before_fork(void);
void process_after_fork_in_parent(void);
void process_after_fork_in_child(void);

/* Calls one of the two, by what the fork returned, and returns that. */
long process_after_fork(long result);

/* Whether clone with these flags makes a process that shares nothing that we use. */
bool process_clone_is_fork(unsigned long flags);

#endif
