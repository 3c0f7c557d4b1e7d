/* What happens each time a thread's timer fires. */
#ifndef TACHO_SAMPLING_SAMPLER_H
#define TACHO_SAMPLING_SAMPLER_H

#include "sampling/thread_state.h"

/* Each is called in every sample; the first with the stack pointer that it found. */
struct sample_listeners {
    void (*look_at_waits)(struct thread *thread, uintptr_t sp);
    void (*take_turns)(struct thread *thread);
};

/* From process_run, at the start. */
void sampler_start(struct sample_listeners wanted);

#endif
