/* Chooses the blocks that rest in a bare turn, and the progress points that stand for them. The
 * rest of this needs the global lock, at the end of a counted turn. */
#ifndef TACHO_TURNS_GROUPS_H
#define TACHO_TURNS_GROUPS_H

#include "counting/thread_counts.h"
#include "turns/errors.h"

/* For each thread that ran in the turn. */
void groups_add_turn(const struct thread_counts *counts);

/* After that, adds what the groups with points did in the turn, and what their points say. */
void groups_check(struct estimate_check *check);

/* cpu_ns is the time that the turn's counts are to be held against. */
void groups_update_mix(uint64_t cpu_ns);

/* With all_blas, no BLAS code that has run is left counting, since calls that bypass their hooks
 * would be counted twice. Returns whether any block is to rest. */
bool groups_choose(bool all_blas);

/* Whether the program's instruction at this address is in a timed group. It needs no lock. */
bool groups_time_code_at(uintptr_t address);

/* When turns end: nothing rests, and nothing is remembered. */
void groups_dissolve(void);

#endif
