/* The per-thread CPU-time timer and the signal that it sends.
 *
 * The signal is the one that glibc keeps for carrying setuid to all threads. glibc leaves it out
 * of every mask, wait and handler that a program can ask for, so the program cannot see or disturb
 * it and gives up no signal of its own. glibc's own uses are passed on to glibc's handler, and that
 * handler ignores ours. A CPU-time timer fires on the way back to user mode, so it interrupts no
 * system call. Each thread gets an alternate stack for it unless the program has set one. */
#ifndef TACHO_RUNTIME_TIMER_H
#define TACHO_RUNTIME_TIMER_H

#include "runtime/thread_state.h"

#include <signal.h>
#include <ucontext.h>

enum { SAMPLE_SIGNAL = 33 };

void timer_install_handler(void (*on_sample)(const ucontext_t *context));

/* glibc installs its handler when the process first starts a thread: call this after anything that
 * may have done so. */
void timer_reclaim_signal(void);

bool timer_has_signal(void);

/* rt_sigaction on our signal, by a program that goes round glibc: our handler stays. */
void timer_change_action(const void *wanted, void *previous);

/* On the thread itself. */
void timer_attach(struct thread *thread);
void timer_detach(struct thread *thread);

/* From any thread. */
void timer_run(struct thread *thread, bool running);

/* Installs our alternate stack on the calling thread, unless it has one. */
void timer_offer_stack(struct thread *thread, bool at_edge);

/* False if the stack cannot be taken back, because a handler is running on it. */
bool timer_withdraw_stack(struct thread *thread, bool at_edge);

/* The program has a handler that asks for an alternate stack. On a thread that has none of its own,
 * that handler must find the thread's normal stack, so ours go: each at its thread's next sample.
 * They stay if the program has Go code, whose runtime takes over the stack that it finds. */
void timer_retire_stacks(uintptr_t handler);

/* Call after the program has changed its alternate stack. */
void timer_stack_changed(struct thread *thread);

bool timer_owns_stack(const struct thread *thread, const stack_t *stack);

#endif
