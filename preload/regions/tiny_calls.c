#include "regions/tiny_calls.h"

#include "regions/credit.h"
#include "regions/region_names.h"
#include "store/stack_tree.h"

#include <stdatomic.h>

enum {
    HOOK_PS = 30000,
    NOTICEABLE_NS = 8000, /* between calls */
    TINY_TICKS = 20000,
    LEAST_CALLS = 100,
    WARY_TURNS = 8,
};

_Atomic uint8_t tiny_calls_bypasses[RECORD_MAX_REGIONS];

static struct bypass {
    _Atomic uint32_t region;
    _Atomic uint64_t passages, calls, flops; /* of all threads, in the current counted turn */
    struct hooked_calls mix;                 /* of the latest ones */
    _Atomic unsigned wary_turns;
    bool is_chosen;
} bypasses[BYPASSES];
static _Atomic unsigned bypass_count = 1;

void tiny_calls_notice_large_call(uint32_t region)
{
    if (tiny_calls_bypasses[region])
        bypasses[tiny_calls_bypasses[region]].wary_turns = WARY_TURNS;
}

static void find_tiny_routines(const struct calls_state *calls)
{
    static struct lock lock;
    if (!lock_try(&lock))
        return;
    for (uint32_t region = 0; region < calls->credits_used && bypass_count < BYPASSES; region++) {
        const struct record_credit *credit = credit_if_any(calls, region);
        if (!credit || tiny_calls_bypasses[region] || !region_is_blas(region) ||
            credit->calls < 10 * LEAST_CALLS || credit->last_duration > TINY_TICKS ||
            credit->ticks / credit->calls > TINY_TICKS / 2)
            continue;
        bypasses[bypass_count].region = region;
        tiny_calls_bypasses[region] = (uint8_t)bypass_count++;
    }
    lock_release(&lock);
}

/* What went through the hook. Its first calls on a thread cannot be told from earlier ones. */
static uint64_t collect_hooked(struct calls_state *calls, unsigned index, enum turn turn)
{
    const struct record_credit *credit =
        index ? credit_if_any(calls, bypasses[index].region) : NULL;
    struct hooked_calls *seen = &calls->tiny.seen[index], before = *seen;
    *seen = (struct hooked_calls){ __atomic_load_n(&calls->tiny.passages[index], __ATOMIC_RELAXED),
                                   credit ? credit->calls : 0, credit ? credit->blas_flops : 0 };
    uint64_t passages = seen->passages - before.passages;
    if (index && turn == TURN_COUNTED && seen->calls - before.calls <= passages + 1) {
        bypasses[index].passages += passages;
        bypasses[index].calls += seen->calls - before.calls;
        bypasses[index].flops += seen->flops - before.flops;
    }
    return passages;
}

/* The latest hooked call's caller stands for theirs. */
static uint64_t estimate(struct thread *thread, const struct bypass *bypass, uint64_t passages,
                         uint64_t cpu_ns)
{
    uint64_t ratio = ratio_of(passages << ESTIMATE_SHIFT, bypass->mix.passages);
    uint64_t flops = ratio_times(ratio, bypass->mix.flops) >> ESTIMATE_SHIFT;
    struct record_credit *credit = credit_of(thread, bypass->region);
    if (credit) {
        credit->bypassing_calls += ratio_times(ratio, bypass->mix.calls) >> ESTIMATE_SHIFT;
        credit->bypassing_flops += flops;
        credit->bypassing_ns += cpu_ns;
    }
    stack_tree_add_flops(calls_of(thread)->blas_call.node, flops);
    return flops;
}

uint64_t tiny_calls_collect(struct thread *thread, struct collection *collection)
{
    struct calls_state *calls = calls_of(thread);
    struct tiny_calls_state *tiny = &calls->tiny;
    uint64_t unplaced = collect_hooked(calls, 0, collection->turn), hooked = unplaced, flops = 0;
    uint64_t all_bypassing = 0, timed = __atomic_load_n(&tiny->timed_passages, __ATOMIC_RELAXED);
    collection->passages += unplaced + timed - tiny->seen_timed;
    tiny->seen_timed = timed;
    bool has_counts = bypass_count > 1 && thread_counts_are_readable(&thread->counts);
    for (unsigned i = 1; has_counts && i < bypass_count; i++) {
        uint64_t passages = collect_hooked(calls, i, collection->turn);
        uint64_t count = __atomic_load_n(&thread->counts.local->bypasses[i], __ATOMIC_RELAXED);
        uint64_t bypassing = count > tiny->seen_bypassing[i] ? count - tiny->seen_bypassing[i] : 0;
        tiny->seen_bypassing[i] = count;
        hooked += passages;
        all_bypassing += bypassing;
        collection->passages += passages + bypassing;
        flops += bypassing ? estimate(thread, &bypasses[i], bypassing, collection->cpu_ns) : 0;
    }
    collection->cost_ps += hooked * HOOK_PS;
    collection->has_outrun_mix |= tiny->may_have_grown;
    tiny->may_have_grown = false;
    tiny->is_bypassing = all_bypassing * NOTICEABLE_NS > collection->cpu_ns;
    tiny->is_sparse = all_bypassing && !tiny->is_bypassing;
    if (unplaced * NOTICEABLE_NS > collection->cpu_ns)
        find_tiny_routines(calls);
    return flops;
}

bool tiny_calls_claim_sample(struct thread *thread)
{
    struct tiny_calls_state *tiny = &calls_of(thread)->tiny;
    tiny->may_have_grown = tiny->is_sparse;
    return tiny->is_bypassing;
}

bool tiny_calls_choose(struct estimate_check *check)
{
    bool has_any = false;
    for (struct bypass *bypass = bypasses + 1; bypass < bypasses + bypass_count; bypass++) {
        struct hooked_calls *mix = &bypass->mix, turn = { atomic_exchange(&bypass->passages, 0),
                                                          atomic_exchange(&bypass->calls, 0),
                                                          atomic_exchange(&bypass->flops, 0) };
        if (bypass->is_chosen)
            estimate_check_add(
                check, ratio_times(ratio_of(turn.passages, mix->passages), mix->flops), turn.flops);
        *mix = (struct hooked_calls){ mix->passages / 2 + turn.passages,
                                      mix->calls / 2 + turn.calls, mix->flops / 2 + turn.flops };
        if (bypass->wary_turns) {
            bypass->wary_turns--;
            *mix = (struct hooked_calls){ 0 };
        }
        bypass->is_chosen = mix->passages >= LEAST_CALLS && turn.passages;
        has_any |= bypass->is_chosen;
    }
    return has_any;
}

int32_t tiny_calls_counter_of(uint32_t region)
{
    unsigned index = tiny_calls_bypasses[region];
    return bypasses[index].is_chosen ? thread_offset_of(&local_counts.bypasses[index]) : 0;
}
