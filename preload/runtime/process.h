/* The life of a recorded process image. Every function here keeps errno.
 *
 * It passes through these states. is_recording() is true in the third, and while an exec is tried.
 *
 *   Not started  The first of our exported functions to run, or our constructor, calls start_once.
 *                A process that is excluded, or has nowhere to write, goes no further.
 *   Opened       process_open has made the record and chosen the events. Hooks are being placed.
 *                There is one thread, so only now may we call the dynamic loader.
 *   Recording    process_begin has set the start time. Threads are recorded and sampled.
 *   Finished     process_finish has closed the record, for an exit, an exec or a sandbox. If that
 *                step fails, process_resume goes back to Recording.
 *
 * A forked child begins with the flag off, whatever made it. If we saw the fork, it opens a record
 * of its own and is Recording again, with its parent's hooks and choice of events.
 *
 * There are three kinds of lock, taken in this order:
 *
 *   1. The work lock, by process_run, for the process's work stack.
 *   2. A thread's lock, for its reading and its work stack. Its holder may only try another.
 *   3. The global lock, for PAPI and for patching code. A fork holds it, so that the child does
 *      not inherit PAPI in the middle of a call.
 *
 * regions/blas_overlap.c has a lock of its own, whose holder takes no other.
 *
 * Whoever holds one runs none of the program's code but IFUNC resolvers, and after the start takes
 * none of its or the loader's locks. A sample only tries a lock, and does without if it is taken.
 * Everyone else waits for a bounded time, since the holder may have been stopped or killed. */
#ifndef TACHO_RUNTIME_PROCESS_H
#define TACHO_RUNTIME_PROCESS_H

#include "shared/record.h"

#include <stdbool.h>

/* Before anything else. */
void process_prepare(void);

/* Runs a function with signals blocked, on the process's own work stack, with no call of its
 * recorded. It does nothing when called from within another such function. */
void process_run(void (*function)(void *), void *argument);

/* The same with the global lock, to undo patches. It does nothing if that lock cannot be had. */
void process_run_to_undo(void (*function)(void *), void *argument);

/* From process_run: opens the record and chooses the events. False if there is to be none. */
bool process_open(void);

/* After process_open: the source of FLOPs, with `auto` resolved. */
enum flops_mode process_flops_mode(void);

/* After process_open and any other set-up: makes this moment the start, and records this thread. */
void process_begin(void);

/* Takes the final readings and closes the record. False if this process has none of its own.
 * After RECORD_SANDBOXED we make no more system calls. */
bool process_finish(enum record_state state);

/* process_finish, for an exit with this status. */
void process_exit(int status);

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
