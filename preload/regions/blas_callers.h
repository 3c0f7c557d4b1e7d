/* Gives each outermost BLAS call's FLOPs to its own chain of callers. A call that finds none is
 * left for the reader to apportion, unless a sample falls in it. */
#ifndef TACHO_REGIONS_BLAS_CALLERS_H
#define TACHO_REGIONS_BLAS_CALLERS_H

#include "isa/detour.h"
#include "regions/call_state.h"

/* `routine` is the address that was hooked, and `frame` has the call's start and FLOPs. */
void blas_callers_begin(struct thread *thread, const struct diverted_call *call, uintptr_t routine,
                        const struct call_frame *frame);
void blas_callers_end(struct thread *thread, uint64_t flops);

/* The node of the open call that other threads are most likely to be working for, or 0. */
uint32_t blas_callers_helped_node(void);

#endif
