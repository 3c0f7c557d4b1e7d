/* Finds where another thread sleeps, without waking it. Safe in a signal handler. */
#ifndef TACHO_SAMPLING_SLEEPERS_H
#define TACHO_SAMPLING_SLEEPERS_H

#include "sampling/thread_state.h"

struct sleeper {
    long system_call; /* or -1, as in a page fault */
    uintptr_t pc, sp;
    uint64_t cpu_ns;
};

/* True if the thread is asleep, and has run since it was last found so for this OpenMP body, or for
 * none. The caller then holds its lock, so that it cannot end. */
bool sleeper_find(struct thread *thread, uint64_t body, struct sleeper *sleeper);

/* Whether it has stayed asleep, so that what was read of its stack holds. */
bool sleeper_has_stayed(const struct thread *thread, const struct sleeper *sleeper);

#endif
