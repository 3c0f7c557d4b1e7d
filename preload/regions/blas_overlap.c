#include "regions/blas_overlap.h"

#include "base/text.h"
#include "counting/block_counters.h"
#include "cpu/cpu.h"
#include "regions/tiny_calls.h"
#include "unwind/eh_frame.h"

#include <stdatomic.h>

enum {
    MAX_MODULES = 16,
    FUNCTION_SLOTS = 1024,
    MAX_PROBES = 16,
    LEAST_THREADED_FLOPS = 16000, /* no library wakes its workers for less */
    LEAST_LONG_FLOPS = 100000000, /* a worker may get its first sample during such a call */
    SAMPLES_OF_DOUBT = 3,
    PATIENCE_MS = 200,
};

static struct span modules[MAX_MODULES];
static _Atomic unsigned module_count;

/* A program may have its BLAS linked in, so each function is judged by the samples in it. */
static struct function {
    _Atomic uintptr_t start;
    _Atomic bool ran_in_call;
    _Atomic unsigned samples_beside;
} functions[FUNCTION_SLOTS];

/* The workers' spans are open while open_threaded_calls is not 0. It changes from or to 0 only
 * under the lock, so no call can begin while they are still being opened or closed. */
static struct lock workers_lock;
static struct thread *_Atomic workers;
static _Atomic unsigned open_threaded_calls;

void blas_overlap_add_module(const struct module *module)
{
    modules[module_count % MAX_MODULES] = module_extent(module);
    module_count++;
}

/* A sample may read these between any two steps. In this order it can only set too much aside for a
 * moment, which a reading that never falls ignores. */
static void open_span(struct overlap_span *span, struct overlap now)
{
    span->at_start = now;
    __atomic_store_n(&span->is_open, true, __ATOMIC_RELEASE);
}

static uint64_t gain(uint64_t from, uint64_t to)
{
    return to > from ? to - from : 0;
}

static void close_span(struct overlap_span *span, struct overlap now)
{
    if (span->is_open) {
        span->total.flops += now.flops - span->at_start.flops;
        span->total.ticks += gain(span->at_start.ticks, now.ticks);
    }
    __atomic_store_n(&span->is_open, false, __ATOMIC_RELEASE);
}

static uint64_t gain_if_open(const struct overlap_span *span, const uint64_t *at_start,
                             uint64_t now)
{
    bool is_open = __atomic_load_n(&span->is_open, __ATOMIC_ACQUIRE);
    return is_open ? gain(__atomic_load_n(at_start, __ATOMIC_ACQUIRE), now) : 0;
}

static uint64_t flops_of(const struct overlap_span *span, uint64_t count)
{
    uint64_t open = gain_if_open(span, &span->at_start.flops, count);
    return open + span->total.flops;
}

static uint64_t ticks_of(const struct overlap_span *span, uint64_t now)
{
    uint64_t open = gain_if_open(span, &span->at_start.ticks, now);
    return open + span->total.ticks;
}

static struct overlap_state *overlap_of(const struct thread *thread)
{
    return &calls_of(thread)->overlap;
}

static struct overlap as_worker(const struct local_counts *counts, uint64_t ticks)
{
    return (struct overlap){ local_counts_blas(counts), ticks };
}

static void for_each_worker(void (*change)(struct overlap_span *, struct overlap))
{
    uint64_t ticks = cpu_ticks();
    for (const struct thread *thread = workers; thread; thread = overlap_of(thread)->next_worker)
        change(&overlap_of(thread)->as_worker, as_worker(thread->counts.local, ticks));
}

/* False if the lock is not to be had. */
static __attribute__((noinline)) bool begin_threaded_call(void)
{
    for (unsigned open = open_threaded_calls; open;)
        if (atomic_compare_exchange_weak(&open_threaded_calls, &open, open + 1))
            return true;
    if (!lock_within(&workers_lock, PATIENCE_MS))
        return false;
    if (!open_threaded_calls)
        for_each_worker(open_span);
    open_threaded_calls++;
    lock_release(&workers_lock);
    return true;
}

static __attribute__((noinline)) void end_threaded_call(void)
{
    for (unsigned open = open_threaded_calls; open > 1;)
        if (atomic_compare_exchange_weak(&open_threaded_calls, &open, open - 1))
            return;
    bool locked = lock_within(&workers_lock, PATIENCE_MS);
    if (!--open_threaded_calls && locked)
        for_each_worker(close_span);
    if (locked)
        lock_release(&workers_lock);
}

/* If the lock is busy, the next sample tries again. */
static void become_worker(struct thread *thread)
{
    struct overlap_state *state = overlap_of(thread);
    if (!lock_try(&workers_lock))
        return;
    if (open_threaded_calls)
        open_span(&state->as_worker, as_worker(&local_counts, cpu_ticks()));
    state->is_worker = true;
    state->next_worker = workers;
    workers = thread;
    lock_release(&workers_lock);
}

static __attribute__((noinline)) void stop_being_worker(struct thread *thread)
{
    struct overlap_state *state = overlap_of(thread);
    bool locked = lock_within(&workers_lock, PATIENCE_MS);
    struct thread *_Atomic *link = &workers;
    while (*link && *link != thread)
        link = &overlap_of(*link)->next_worker;
    if (*link)
        *link = state->next_worker;
    state->is_worker = false;
    if (thread->counts.local == &local_counts)
        close_span(&state->as_worker, as_worker(&local_counts, cpu_ticks()));
    if (locked)
        lock_release(&workers_lock);
}

static struct overlap as_caller(uint64_t ticks)
{
    return (struct overlap){ counting_has_copies ? local_counts_total(&local_counts) : 0, ticks };
}

void blas_overlap_begin_call(struct thread *thread, uint64_t flops, uint64_t ticks)
{
    struct overlap_state *state = overlap_of(thread);
    state->has_called = true;
    if (state->is_worker)
        stop_being_worker(thread);
    open_span(&state->as_caller, as_caller(ticks));
    bool may_have_workers = workers || (flops >= LEAST_LONG_FLOPS && counting_has_copies);
    state->may_use_workers =
        may_have_workers && flops >= LEAST_THREADED_FLOPS && begin_threaded_call();
}

void blas_overlap_end_call(struct thread *thread, uint64_t ticks)
{
    struct overlap_state *state = overlap_of(thread);
    close_span(&state->as_caller, as_caller(ticks));
    if (state->may_use_workers)
        end_threaded_call();
    state->may_use_workers = false;
}

static struct function *function_at(const struct module *module, uintptr_t pc)
{
    uintptr_t start = module ? eh_frame_function_at(module, pc).start : 0;
    start = start ? start : pc & -SMALL_PAGE;
    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        struct function *slot =
            &functions[((start * UINT64_C(0x9e3779b97f4a7c15) >> 40) + probe) % FUNCTION_SLOTS];
        uintptr_t held = 0;
        if (atomic_compare_exchange_strong(&slot->start, &held, start) || held == start)
            return slot;
    }
    return NULL;
}

static bool defines_blas(uintptr_t pc)
{
    for (unsigned i = 0; i < module_count && i < MAX_MODULES; i++)
        if (span_has(modules[i], pc))
            return true;
    return false;
}

/* MKL keeps its kernels in other libraries than its entry points. In a program with BLAS linked in,
 * a worker may be sampled in a kernel before the caller is, so we wait a few samples to be sure. */
static bool is_blas_code(uintptr_t pc, enum blas_activity activity)
{
    struct module module;
    bool is_in_module = module_containing(pc, &module), is_with_blas = defines_blas(pc);
    if (is_in_module && !module.is_program && (is_with_blas || text_after(module.path, "/libmkl_")))
        return true;
    struct function *function = function_at(is_in_module ? &module : NULL, pc);
    if (!function)
        return false;
    if (activity == IN_OWN_BLAS_CALL)
        function->ran_in_call = true;
    return function->ran_in_call || (is_with_blas && activity == BESIDE_BLAS_CALL &&
                                     function->samples_beside++ < SAMPLES_OF_DOUBT);
}

void blas_overlap_sample(struct thread *thread, uintptr_t pc, struct blas_context *context)
{
    struct overlap_state *state = overlap_of(thread);
    if (!module_count)
        return;
    bool is_blas = is_blas_code(pc, context->activity);
    if (is_blas || defines_blas(pc))
        context->code_use = is_blas ? USED_BY_BLAS : USED_IN_HOOKED_CALLS;
    context->works_for_call =
        context->activity == IN_OWN_BLAS_CALL || (is_blas && tiny_calls_claim_sample(thread)) ||
        (context->activity == BESIDE_BLAS_CALL && is_blas && !state->has_called);
    if (!state->has_called && !state->is_worker && is_blas && counting_has_copies)
        become_worker(thread);
}

uint64_t blas_overlap_flops(const struct thread *thread)
{
    const struct overlap_state *state = overlap_of(thread);
    const struct local_counts *counters = thread->counts.local;
    return flops_of(&state->as_caller, local_counts_total(counters)) +
           flops_of(&state->as_worker, local_counts_blas(counters));
}

uint64_t blas_overlap_ticks(const struct thread *thread, uint64_t now)
{
    const struct overlap_state *state = overlap_of(thread);
    return ticks_of(&state->as_caller, now) + ticks_of(&state->as_worker, now);
}

void blas_overlap_release(struct thread *thread)
{
    if (overlap_of(thread)->is_worker)
        stop_being_worker(thread);
}

void blas_overlap_after_fork(void)
{
    workers_lock = (struct lock){ 0 };
    workers = NULL;
    open_threaded_calls = 0;
}
