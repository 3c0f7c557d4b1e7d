/* Finds the stack of a call that comes too often to be walked each time.
 *
 * A walk costs a hundred times what a hook does. So each thread remembers the chains of callers
 * that it has seen, each with the trail of its walk, and a call only checks the trail. New chains
 * are walked for a small share of the time at most.
 *
 * Python's lines all call through the same native frames. So the first chain with such a trail only
 * stands for its own lines, and the others have keys that include the digest of theirs. */
#ifndef TACHO_SAMPLING_CALL_CHAINS_H
#define TACHO_SAMPLING_CALL_CHAINS_H

#include "sampling/thread_state.h"

enum { CHAIN_SETS = 16, CHAIN_WAYS = 4, CHAINS = CHAIN_SETS * CHAIN_WAYS };

/* Walks may take one part of the time in this many, and run ahead of that by this many ticks. */
enum { AFFORDABLE_PART = 512, BURST_TICKS = 1 << 23 };

/* Only the hook writes the FLOPs, and only a holder of the thread's lock the part that is flushed.
 */
struct call_chain {
    uint64_t key;    /* of the call's place and routine; 0 if it cannot be used again */
    uint64_t digest; /* of its Python frames, or 0 if it has none */
    uint64_t flops, flushed, used_at;
    uint32_t node;
    uint32_t trail; /* its index, from 1 */
};

struct call_chains {
    unsigned used; /* trails, which are taken in order so that few pages are touched */
    bool has_python;
    uint64_t walks_due_at; /* ticks */
    struct call_chain at[CHAINS];
    struct trail trails[CHAINS];
};

/* The functions below take NULL for chains that were never needed. */

/* A check of Python's frames is too dear for every small call, and is paid for like a walk. */
enum chain_check { CHECK_NOTHING, CHECK_IF_AFFORDABLE, CHECK_ALWAYS };

static inline struct call_chain *call_chains_match(struct call_chains *chains, uint64_t key,
                                                   uint64_t ticks, enum chain_check check)
{
    for (size_t way = 0, i = key % CHAIN_SETS * CHAIN_WAYS; chains && way < CHAIN_WAYS; way++, i++)
        if (chains->at[i].key == key && chains->at[i].trail &&
            (!check || trail_holds(&chains->trails[chains->at[i].trail - 1]))) {
            chains->at[i].used_at = ticks;
            return &chains->at[i];
        }
    return NULL;
}

struct call_chain *call_chains_match_python(const struct thread *thread, struct call_chains *chains,
                                            uint64_t *key, uint64_t ticks, enum chain_check check);

/* The chain of a call at this time, or NULL. With no check, any with that key will do. It leaves
 * the key under which a walk is to keep the chain. */
static inline struct call_chain *call_chains_find(const struct thread *thread,
                                                  struct call_chains *chains, uint64_t *key,
                                                  uint64_t ticks, enum chain_check check)
{
    return chains && chains->has_python && check
               ? call_chains_match_python(thread, chains, key, ticks, check)
               : call_chains_match(chains, *key, ticks, check);
}

bool call_chains_can_afford_walk(const struct call_chains *chains, uint64_t ticks);

/* Python's callers are many. So a call that matters less leaves most of the time to the others. */
static inline bool call_chains_are_rationed(const struct call_chains *chains, uint64_t ticks)
{
    return chains && chains->has_python &&
           chains->walks_due_at > ticks + (uint64_t)AFFORDABLE_PART * BURST_TICKS / 4;
}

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
