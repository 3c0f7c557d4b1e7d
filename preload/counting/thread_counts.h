/* Gives each thread its array of block counts, and moves what they count into the record. Whatever
 * takes a thread's counts needs that thread's lock. */
#ifndef TACHO_COUNTING_THREAD_COUNTS_H
#define TACHO_COUNTING_THREAD_COUNTS_H

#include "counting/block_counters.h"
#include "counting/policy.h"

struct thread_counts {
    struct block_counts *array; /* NULL until code is counted; it passes to a later thread */
    struct local_counts *local; /* in the thread's own storage */
    uint64_t unsummed_flops, unsummed_tiny_blocks; /* of code that only has block counters */
    uint64_t copying_ns;                           /* of its CPU time */
    struct cost_watch cost;
};

/* On the thread itself, as it begins. */
void thread_counts_start(struct thread_counts *counts);

/* From any thread: has counted code use the array, once there is any such code. False if what the
 * thread runs is not being counted, for want of memory. */
bool thread_counts_attach(struct thread_counts *counts);

/* In the sample at pc that copied the functions from `first` on. Their library may be gone by the
 * time that their counts are collected. */
void thread_counts_note_module(uintptr_t pc, unsigned first);

/* Adds what the thread did since the last time to its functions, and to its totals. Returns whether
 * its thread-local counts can still be read. */
bool thread_counts_collect(struct thread_counts *counts, uint64_t now_ns);

void thread_counts_after_fork(void);

#endif
