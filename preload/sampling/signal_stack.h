/* The alternate signal stack that samples arrive on, since the thread's own may be tiny or nearly
 * full. Each thread has ours unless the program has set one. */
#ifndef TACHO_SAMPLING_SIGNAL_STACK_H
#define TACHO_SAMPLING_SIGNAL_STACK_H

#include "sampling/thread_state.h"

#include <signal.h>
#include <ucontext.h>

/* Installs ours on the calling thread, unless it has one. */
void signal_stack_offer(struct thread *thread, bool at_edge);

/* False if the stack cannot be taken back, because a handler is running on it. */
bool signal_stack_withdraw(struct thread *thread, bool at_edge);

bool signal_stack_is(const struct thread *thread, const stack_t *stack);

/* The program has a handler that asks for an alternate stack. */
void signal_stacks_notice_handler(uintptr_t handler);

/* Whether such a handler has been started on our stack, where without us it would be on the stack
 * that the signal interrupted. Never in a program with Go code, whose runtime takes over the stack
 * that it finds. It uses no thread-local storage. */
bool signal_stack_must_be_left(const ucontext_t *context);

/* Samples are held back during such a handler, and one then comes at the place that its signal
 * interrupted. The first notes that place. The second returns the handler for it, or 0. */
void signal_stacks_note_entry(int number, const ucontext_t *context);
uintptr_t signal_stacks_handler_entered_at(const ucontext_t *context);

/* After the program has changed its alternate stack. Pauses samples if they would not fit on it. */
void signal_stack_changed(struct thread *thread);

#endif
