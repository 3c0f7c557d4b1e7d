/* The timer that has a thread sampled. It runs on the thread's CPU time, so it fires on the way
 * back to user mode and interrupts no system call. */
#ifndef TACHO_RUNTIME_TIMER_H
#define TACHO_RUNTIME_TIMER_H

#include "runtime/thread_state.h"

/* On the thread itself. */
void timer_attach(struct thread *thread);
void timer_detach(struct thread *thread);

/* In place of timer_detach, for a timer that is far from firing: whoever joins the thread need not
 * wait for it to be deleted. At most one is left at a time. */
void timer_leave_behind(struct thread *thread);
void timer_delete_leftover(void);

/* A child has no timers, and the same numbers will be its program's. */
void timers_after_fork(void);

/* From any thread. */
void timer_run(struct thread *thread, bool running);

#endif
