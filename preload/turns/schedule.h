/* Which turn it is, each thread's account of it, and how long it is to last. */
#ifndef TACHO_TURNS_SCHEDULE_H
#define TACHO_TURNS_SCHEDULE_H

#include "counting/thread_counts.h"
#include "turns/call_split.h"
#include "turns/cost.h"
#include "turns/strata.h"
#include "turns/strides.h"

/* It passes to a later thread, so that many short ones make one account. */
struct turn_account {
    uint64_t debt_ns; /* what counting has cost beyond its allowance, while steady */
    struct turn_sums latest, counted, bare;
    unsigned counted_in, bare_in; /* the numbers of the turns that those sums are of */
    uint64_t passages;            /* in that counted turn: see struct collection */
    int unevenness; /* intervals of bare turns that were unlike the rest of theirs, less those alike
                     */
    uint64_t peak_flops_per_ns; /* a ratio */
    struct call_split split;
    struct strata strata;
    struct strides strides;
    uintptr_t sampled_at; /* the program's address in its latest sample */
};

enum turn schedule_turn(void);

/* Around each collection, with the thread's lock. own_flops is what its running sums have gained.
 */
void schedule_open(struct turn_account *account, struct thread_counts *counts,
                   struct collection *collection);
void schedule_close(struct turn_account *account, struct thread_counts *counts,
                    struct collection *collection, uint64_t own_flops);

/* Whether the thread has run in the current counted turn. */
bool schedule_includes(const struct turn_account *account);

/* Whether this thread has had enough of the current turn. */
bool schedule_is_due(const struct turn_account *account);

/* The rest needs the global lock, and every thread's counts just collected. */

/* `due` is the account that ended the turn before. Returns whether the turn is so short that it
 * needs quicker samples. */
bool schedule_begin_counted(const struct turn_account *due);

/* Ends a counted turn, of which the costliest account had these sums. Returns whether counting
 * costs too much to go on; one of the next two must follow. */
bool schedule_judge(const struct turn_sums *costliest);

/* Of the costliest accounts in the latest counted turns. */
const struct turn_sums *schedule_recent(void);

/* A bare turn pays for the counted one, and for the time that it took to change turns. It measures
 * the cost on that account. */
void schedule_begin_bare(const struct turn_account *costliest, uint64_t changing_ns);
void schedule_begin_steady(void);

#endif
