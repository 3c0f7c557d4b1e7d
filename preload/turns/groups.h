/* Chooses the blocks that rest in a bare turn, and the progress points that stand for them. All of
 * this needs the global lock, at the end of a counted turn. */
#ifndef TACHO_TURNS_GROUPS_H
#define TACHO_TURNS_GROUPS_H

#include "counting/thread_counts.h"
#include "turns/errors.h"

/* For each thread that ran in the turn. */
void groups_add_turn(const struct thread_counts *counts);

/* After that, adds what the groups did in the turn, and what an estimate would have given. */
void groups_check(struct estimate_check *check, uint64_t cpu_ns);

/* cpu_ns is the time that the counts are to be held against. With all_blas, no BLAS code that has run
 * is left counting, since calls that bypass their hooks would be counted twice. Returns whether any
 * block is to rest. */
bool groups_choose(uint64_t cpu_ns, bool all_blas);

/* When turns end: nothing rests, and nothing is remembered. */
void groups_dissolve(void);

#endif
