/* Finds the stack of a call that comes too often to be walked each time.
 *
 * A walk costs a hundred times what a hook does. So each thread remembers the chains of callers
 * that it has seen, each with the trail of its walk, and a call only checks the trail. New chains
 * are walked for a small share of the time at most. */
#ifndef TACHO_SAMPLING_CALL_CHAINS_H
#define TACHO_SAMPLING_CALL_CHAINS_H

#include "sampling/thread_state.h"

enum { CHAIN_SETS = 16, CHAIN_WAYS = 4, CHAINS = CHAIN_SETS * CHAIN_WAYS };

/* Only the hook writes the FLOPs, and only a holder of the thread's lock the part that is flushed.
 */
struct call_chain {
    uint64_t key; /* of the call's place and routine; 0 if it cannot be used again */
    uint64_t flops, flushed, used_at;
    uint32_t node;
    uint32_t trail; /* its index, from 1 */
};

struct call_chains {
    unsigned used;         /* trails, which are taken in order so that few pages are touched */
    uint64_t walks_due_at; /* ticks */
    struct call_chain at[CHAINS];
    struct trail trails[CHAINS];
};

/* The functions below take NULL for chains that were never needed. */

/* The chain of a call at this time, or NULL. If it need not be sure, any with that key will do. */
static inline struct call_chain *call_chains_find(struct call_chains *chains, uint64_t key,
                                                  uint64_t ticks, bool must_be_sure)
{
    for (size_t way = 0, i = key % CHAIN_SETS * CHAIN_WAYS; chains && way < CHAIN_WAYS; way++, i++)
        if (chains->at[i].key == key && chains->at[i].trail &&
            (!must_be_sure || trail_holds(&chains->trails[chains->at[i].trail - 1]))) {
            chains->at[i].used_at = ticks;
            return &chains->at[i];
        }
    return NULL;
}

bool call_chains_can_afford_walk(const struct call_chains *chains, uint64_t ticks);

struct chain_request {
    struct thread *thread;
    struct call_chains **chains;
    struct call_slots slots;
    struct open_call *blas_call; /* or NULL */
    uint64_t key, ticks;
    struct call_chain *chain; /* out; it stays NULL if there is no memory */
};

/* Takes a chain_request, from thread_run. */
void call_chains_walk(void *argument);

/* Brings the record's FLOPs up to date. With the thread's lock held. */
void call_chains_flush(struct call_chains *chains);

/* For a new thread, and in a new process. */
void call_chains_forget(struct call_chains *chains);

#endif
