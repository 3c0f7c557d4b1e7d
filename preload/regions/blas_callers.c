#include "regions/blas_callers.h"

#include "environment/settings.h"
#include "sampling/stacks.h"
#include "shared/hash.h"
#include "store/stack_tree.h"

enum { SETS = 16, WAYS = 4, CHAINS = SETS * WAYS };

/* Walks may take one part of the time in this many, and run ahead of that by this many ticks. */
enum { AFFORDABLE_PART = 512, BURST_TICKS = 1 << 23 };

/* Only the hook writes the FLOPs, and only a holder of the thread's lock the part that is flushed.
 */
struct blas_chain {
    uint64_t key; /* of the call's place and routine; 0 if it cannot be used again */
    uint64_t flops, flushed, used_at;
    uint32_t node;
};

struct blas_chains {
    bool is_used;
    uint64_t walks_due_at; /* ticks */
    struct blas_chain at[CHAINS];
    struct trail trails[CHAINS];
};

static void flush(struct blas_chain *chain)
{
    uint64_t flops = __atomic_load_n(&chain->flops, __ATOMIC_RELAXED);
    if (flops != chain->flushed)
        stack_tree_add_flops(chain->node, flops - chain->flushed);
    chain->flushed = flops;
}

struct new_chain {
    struct thread *thread;
    const struct diverted_call *call;
    uint64_t key, ticks;
};

/* It takes the place of the one in its set that has gone unused the longest. */
static void walk_chain(void *argument)
{
    const struct new_chain *new = argument;
    struct calls_state *calls = calls_of(new->thread);
    struct blas_chains *chains = calls->chains ? calls->chains : memory_map(sizeof *chains);
    if (!chains)
        return;
    struct blas_chain *set = &chains->at[new->key % SETS *WAYS], *chain = set;
    for (struct blas_chain *other = set; other < set + WAYS; other++)
        chain = other->used_at < chain->used_at ? other : chain;
    struct trail *trail = &chains->trails[chain - chains->at];

    flush(chain);
    chain->node =
        stacks_of_call(new->thread, &calls->blas_call, diverted_fp_slot(new->call), trail);
    chain->key = trail->is_broken ? 0 : new->key;
    chain->used_at = new->ticks;
    uint64_t now = cpu_ticks();
    chains->walks_due_at = (chains->walks_due_at > now ? chains->walks_due_at : now) +
                           (now - new->ticks) * AFFORDABLE_PART;
    chains->is_used = true;
    calls->chains = chains;
    calls->chain = chain;
}

static __attribute__((noinline)) void walk_if_affordable(struct new_chain new)
{
    const struct blas_chains *chains = calls_of(new.thread)->chains;
    if (settings.interval_us &&
        (!chains || chains->walks_due_at < new.ticks + (uint64_t)BURST_TICKS *AFFORDABLE_PART))
        thread_run(new.thread, walk_chain, &new);
}

void blas_callers_begin(struct thread *thread, const struct diverted_call *call, uintptr_t routine,
                        uint64_t ticks)
{
    struct calls_state *calls = calls_of(thread);
    struct blas_chains *chains = calls->chains;
    uintptr_t slot = (uintptr_t)&call->return_address;
    uint64_t key = hash_add(slot, routine ^ call->return_address << 16);

    calls->blas_call = (struct open_call){ slot, routine, 0 };
    calls->chain = NULL;
    for (size_t way = 0, i = key % SETS * WAYS; chains && way < WAYS; way++, i++)
        if (chains->at[i].key == key && trail_holds(&chains->trails[i])) {
            calls->chain = &chains->at[i];
            calls->chain->used_at = ticks;
            calls->blas_call.node = calls->chain->node;
            return;
        }
    walk_if_affordable((struct new_chain){ thread, call, key, ticks });
}

/* A sample in the call has walked its stack anew, and flushed. Its node differs from the chain's
 * where an OpenMP worker's master has moved on. */
void blas_callers_end(struct thread *thread, uint64_t flops)
{
    struct calls_state *calls = calls_of(thread);
    struct blas_chain *chain = calls->chain;
    if (!chain) {
        stack_tree_add_flops(calls->blas_call.node, flops);
        return;
    }
    chain->node = calls->blas_call.node;
    __atomic_store_n(&chain->flops, chain->flops + flops, __ATOMIC_RELEASE);
}

void blas_callers_flush(struct thread *thread)
{
    struct blas_chains *chains = calls_of(thread)->chains;
    for (unsigned i = 0; chains && chains->is_used && i < CHAINS; i++)
        flush(&chains->at[i]);
}

/* No library wakes its workers for a small call, so it is the one with the most FLOPs. */
uint32_t blas_callers_helped_node(void)
{
    const struct thread *thread;
    uint64_t most_flops = 0;
    uint32_t node = 0;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        const struct calls_state *calls = calls_of(thread);
        unsigned depth = __atomic_load_n(&calls->blas_depth, __ATOMIC_ACQUIRE);
        if (depth && calls->frames[depth - 1].blas_flops >= most_flops) {
            most_flops = calls->frames[depth - 1].blas_flops;
            node = calls->blas_call.node;
        }
    }
    return node;
}

void blas_callers_forget(struct thread *thread)
{
    struct blas_chains *chains = calls_of(thread)->chains;
    if (chains && chains->is_used)
        __builtin_memset(chains, 0, offsetof(struct blas_chains, trails));
}
