/* What happens each time a thread's timer fires. */
#ifndef TACHO_SAMPLING_SAMPLER_H
#define TACHO_SAMPLING_SAMPLER_H

#include "sampling/thread_state.h"

/* Called in each sample, with the stack pointer that it found. */
typedef void sample_listener(struct thread *thread, uintptr_t sp);

/* From process_run, at the start. */
void sampler_start(sample_listener *listener);

#endif
