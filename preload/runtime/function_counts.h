/* Gives each thread its array of block counts, and moves what they count into the record. All of
 * these but the last need the thread's lock. */
#ifndef TACHO_RUNTIME_FUNCTION_COUNTS_H
#define TACHO_RUNTIME_FUNCTION_COUNTS_H

#include "runtime/thread_state.h"

/* On the thread itself, as it begins. */
void function_counts_start(struct thread *thread);

/* In a sample. After the first copy of code, this also serves the threads that were running by
 * then. False if what the thread runs is not being counted, for want of memory. */
bool function_counts_keep_up(struct thread *thread);

/* In the sample at pc that copied the functions from `first` on. Their library may be gone by the
 * time that their counts are collected. */
void function_counts_note_module(uintptr_t pc, unsigned first);

/* Adds what the thread did since the last time to its functions, and to its meter's totals.
 * has_storage says whether its thread-local variables can still be read. */
void function_counts_collect(struct thread *thread, bool has_storage);

void function_counts_after_fork(void);

#endif
