/* Which call gave a worker thread its work.
 *
 * Nothing is hooked for this. A master that is sampled at work with its team leaves the node of its
 * stack here, and the workers hang theirs on the latest. Masters are sampled in proportion to their
 * time, so the shares come out right. One that sleeps has no samples, but its stack can be read.
 * All of this is safe in a signal handler. */
#ifndef TACHO_SAMPLING_TEAMS_H
#define TACHO_SAMPLING_TEAMS_H

#include "sampling/thread_state.h"

/* For an OpenMP body, by its address in the record. The workers of BLAS libraries serve any thread,
 * and go by a master of NULL and a body of 0. */
void teams_note(const struct thread *master, uint64_t body, uint32_t node);
uint32_t teams_find(const struct thread *master, uint64_t body);

void teams_after_fork(void);

#endif
