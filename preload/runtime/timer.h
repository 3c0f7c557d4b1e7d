/* The timer that has a thread sampled. It runs on the thread's CPU time, so it fires on the way
 * back to user mode and interrupts no system call. */
#ifndef TACHO_RUNTIME_TIMER_H
#define TACHO_RUNTIME_TIMER_H

#include "runtime/thread_state.h"

/* On the thread itself. */
void timer_attach(struct thread *thread);
void timer_detach(struct thread *thread);

/* From any thread. */
void timer_run(struct thread *thread, bool running);

#endif
