/* Helpers for the hosts that act while tacho is part of the way through writing its patches. */
#ifndef TESTS_PATCH_IN_FLIGHT_H
#define TESTS_PATCH_IN_FLIGHT_H

#include "own_code.h"

/* Has so many blocks that patching it takes a while. */
generated_fn many_blocks;

/* Whether one step of many_blocks gives the right sum. */
bool runs_many_blocks(void);

/* An ordinary thread that repeats `work` for some CPU time. One may run at a time. */
void worker_start(bool (*work)(void), int ms);
bool worker_is_busy(void);

/* Returns whether the work was always right. */
bool worker_join(void);

/* Sleeps briefly, but long enough for the worker to get the CPU. */
void nap(void);

/* Naps until the function's first bytes change, or the worker is done. */
void await_patch_of(generated_fn *function);

#endif
