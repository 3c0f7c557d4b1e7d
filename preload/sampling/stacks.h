/* Turns a thread's stack into a node of the record's tree.
 *
 * Our own frames are left out, and so are those between a call of an OpenMP runtime and the body
 * that it runs. A worker's frames go under the call that gave it the work. The functions run on
 * the thread's work stack, with its lock held, and return 0 if the record has no room. */
#ifndef TACHO_SAMPLING_STACKS_H
#define TACHO_SAMPLING_STACKS_H

#include "sampling/sleepers.h"

/* For a sample, in the signal handler that has just returned if that is not 0. It gives the
 * thread's open BLAS call its node. */
uint32_t stacks_of_sample(struct thread *thread, const ucontext_t *context,
                          const struct blas_context *blas, uintptr_t handler);

/* For a call that is under way, which is of BLAS unless `call` is NULL. It lays the trail of its
 * native callers. */
uint32_t stacks_of_call(struct thread *thread, struct open_call *call, struct call_slots slots,
                        struct trail *trail, bool *has_python);

/* For another thread, on the caller's work stack. Also 0 if the sleeper has woken meanwhile. */
uint32_t stacks_of_sleeper(struct thread *thread, const struct sleeper *sleeper);

/* Whether the address is in libtacho's own code. */
bool stacks_is_own_code(uintptr_t address);

#endif
