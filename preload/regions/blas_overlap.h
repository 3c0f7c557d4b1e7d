/* Keeps FLOPs from being counted twice, once from a BLAS call's arguments and again by counted
 * code.
 *
 * Code that only hooked calls run is never copied. But a kernel such as daxpy's may be copied for
 * the program's own calls, and then be run by dgetrf too. What counted code adds up during a hooked
 * call is therefore set aside: on the calling thread all that has a running sum, and on the
 * library's workers what they count in the library's code. A worker is a thread that runs such code
 * and has never made a hooked call of its own. */
#ifndef TACHO_REGIONS_BLAS_OVERLAP_H
#define TACHO_REGIONS_BLAS_OVERLAP_H

#include "loader/module.h"
#include "regions/call_state.h"

/* This module defines hooked BLAS routines. */
void blas_overlap_add_module(const struct module *module);

/* Around an outermost BLAS call. */
void blas_overlap_begin_call(struct thread *thread, uint64_t flops, uint64_t ticks);
void blas_overlap_end_call(struct thread *thread, uint64_t ticks);

/* In a sample at pc, which lies in the program's own code and not in a copy. The activity must be
 * filled in; this fills in the rest. */
void blas_overlap_sample(struct thread *thread, uintptr_t pc, struct blas_context *context);

/* What has been set aside of the thread's counters so far, and over how long. With the thread's
 * lock held. */
uint64_t blas_overlap_flops(const struct thread *thread);
uint64_t blas_overlap_ticks(const struct thread *thread, uint64_t now);

/* Before the thread's counters go. */
void blas_overlap_release(struct thread *thread);

void blas_overlap_after_fork(void);

#endif
