#include "sampling/call_chains.h"

#include "sampling/stacks.h"
#include "shared/hash.h"
#include "store/stack_tree.h"

/* A walk that seems longer has lost its CPU on the way, which is no reason to stop walking. */
enum { LONGEST_WALK_TICKS = BURST_TICKS / 4 };

bool call_chains_can_afford_walk(const struct call_chains *chains, uint64_t ticks)
{
    return !chains || chains->walks_due_at < ticks + (uint64_t)AFFORDABLE_PART * BURST_TICKS;
}

static void pay_for_time_since(struct call_chains *chains, uint64_t ticks)
{
    uint64_t now = cpu_ticks(), spent = now - ticks;
    chains->walks_due_at =
        (chains->walks_due_at > now ? chains->walks_due_at : now) +
        (spent < LONGEST_WALK_TICKS ? spent : LONGEST_WALK_TICKS) * AFFORDABLE_PART;
}

__attribute__((noinline)) struct call_chain *call_chains_match_python(const struct thread *thread,
                                                                      struct call_chains *chains,
                                                                      uint64_t *key, uint64_t ticks,
                                                                      enum chain_check check)
{
    if (check == CHECK_IF_AFFORDABLE && !call_chains_can_afford_walk(chains, ticks))
        return NULL;
    struct call_chain *chain = call_chains_match(chains, *key, ticks, check);
    uint64_t digest = chain && chain->digest ? python_digest(&thread->stacks.python) : 0;
    if (chain && digest != chain->digest)
        chain = call_chains_match(chains, *key = hash_add(*key, digest), ticks, check);
    if (check == CHECK_IF_AFFORDABLE)
        pay_for_time_since(chains, ticks);
    return chain && chain->digest == digest ? chain : NULL;
}

static void flush(struct call_chain *chain)
{
    uint64_t flops = __atomic_load_n(&chain->flops, __ATOMIC_RELAXED);
    if (flops != chain->flushed)
        stack_tree_add_flops(chain->node, flops - chain->flushed);
    chain->flushed = flops;
}

/* It takes the place of the one in its set that has gone unused the longest. */
void call_chains_walk(void *argument)
{
    struct chain_request *request = argument;
    struct call_chains *chains = *request->chains ? *request->chains : memory_map(sizeof *chains);
    if (!chains)
        return;
    struct call_chain *set = chains->at + request->key % CHAIN_SETS * CHAIN_WAYS, *chain = set;
    for (struct call_chain *other = set; other < set + CHAIN_WAYS; other++)
        chain = other->used_at < chain->used_at ? other : chain;
    if (!chain->trail)
        chain->trail = ++chains->used;
    struct trail *trail = &chains->trails[chain->trail - 1];

    bool has_python;
    flush(chain);
    chain->node =
        stacks_of_call(request->thread, request->blas_call, request->slots, trail, &has_python);
    chain->digest =
        has_python && !trail->is_broken ? python_digest(&request->thread->stacks.python) : 0;
    chain->key = trail->is_broken || (has_python && !chain->digest) ? 0 : request->key;
    chain->used_at = request->ticks;
    chains->has_python |= has_python;
    pay_for_time_since(chains, request->ticks);
    *request->chains = chains;
    request->chain = chain;
}

void call_chains_flush(struct call_chains *chains)
{
    for (unsigned i = 0; chains && chains->used && i < CHAINS; i++)
        flush(&chains->at[i]);
}

void call_chains_forget(struct call_chains *chains)
{
    if (chains && chains->used)
        __builtin_memset(chains, 0, offsetof(struct call_chains, trails));
}
