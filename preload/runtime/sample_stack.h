/* The alternate signal stack that samples arrive on, since the thread's own may be tiny or nearly
 * full. Each thread has ours unless the program has set one. */
#ifndef TACHO_RUNTIME_SAMPLE_STACK_H
#define TACHO_RUNTIME_SAMPLE_STACK_H

#include "runtime/thread_state.h"

#include <signal.h>
#include <ucontext.h>

/* Installs ours on the calling thread, unless it has one. */
void sample_stack_offer(struct thread *thread, bool at_edge);

/* False if the stack cannot be taken back, because a handler is running on it. */
bool sample_stack_withdraw(struct thread *thread, bool at_edge);

bool sample_stack_is(const struct thread *thread, const stack_t *stack);

/* The program has a handler that asks for an alternate stack. On a thread that has none of its own,
 * that handler must find the thread's normal stack, so ours go: each at its thread's next sample.
 * They stay if the program has Go code, whose runtime takes over the stack that it finds. */
void sample_stacks_retire(uintptr_t handler);

/* In a sample: has a retired stack taken away as the handler returns. */
void sample_stack_drop_if_retired(const struct thread *thread, ucontext_t *context);

/* After the program has changed its alternate stack. Pauses samples if they would not fit on it. */
void sample_stack_changed(struct thread *thread);

#endif
