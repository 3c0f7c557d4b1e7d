#include "counting/thread_counts.h"

#include "cpu/cpu.h"
#include "loader/module.h"
#include "store/modules_seen.h"
#include "store/store.h"

/* The file offset of each function's record_function, or 0 before it first runs. */
static _Atomic uint32_t recorded_at[MAX_COUNTED_FUNCTIONS];

/* Each function's start as modules_seen_add gave it, or 0. */
static _Atomic uint64_t starts[MAX_COUNTED_FUNCTIONS];

/* A thread that ends by a raw system call does not tell us. Its storage may be gone by now, or be
 * another thread's. */
static bool has_storage(const struct thread_counts *counts)
{
    return counts->local == &local_counts || memory_is_readable((uintptr_t)counts->local);
}

/* In case the storage is another's, only the value that no attached thread has is replaced. */
bool thread_counts_attach(struct thread_counts *counts)
{
    uint64_t *unattached = discarded_block_counts;
    if (!block_counters_function_count())
        return true;
    if (!counts->array)
        counts->array = memory_map(sizeof *counts->array);
    if (!counts->array)
        store_limit_reached(LIMIT_CODE_SITES);
    return counts->array && has_storage(counts) &&
           (counts->local->array == counts->array->counts ||
            __atomic_compare_exchange_n(&counts->local->array, &unattached, counts->array->counts,
                                        false, __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

/* A forked child has its parent's counts, and the array may hold those of an earlier thread. */
void thread_counts_start(struct thread_counts *counts)
{
    struct collected_work ignored;
    counts->local = &local_counts;
    if (!counting_has_copies)
        return;
    local_counts.sums = (struct flop_sums){ 0 };
    __builtin_memset(local_counts.blocks, 0, sizeof local_counts.blocks);
    if (counts->array)
        block_counters_take_in_local(counts->array, &local_counts);
    for (unsigned i = 0; counts->array && i < block_counters_function_count(); i++)
        block_counters_collect(counts->array, i, &ignored);
    thread_counts_attach(counts);
}

/* Other threads may have added functions too, of libraries that could be closing by now. */
void thread_counts_note_module(uintptr_t pc, unsigned first)
{
    struct module module;
    if (!module_containing(pc, &module))
        return;
    for (unsigned i = first, count = block_counters_function_count(); i < count; i++) {
        uintptr_t start = block_counters_function(i)->code.start;
        if (span_has(module_extent(&module), start))
            starts[i] = modules_seen_add(start);
    }
}

/* Two threads can both make one for a function. The reader adds them up. */
static struct record_function *record_of(unsigned index, struct span code, uint64_t now_ns)
{
    if (recorded_at[index])
        return store_at(recorded_at[index]);
    struct record_function *record = store_claim(BLOCK_FUNCTION, sizeof *record);
    if (!record)
        return NULL;
    if (!store_header()->last_cache.kb)
        store_header()->last_cache = cpu_last_cache();
    record->start = starts[index] ? starts[index] : modules_seen_add(code.start);
    record->since_ns = now_ns;
    __atomic_store_n(&record->end, record->start + (code.end - code.start), __ATOMIC_RELEASE);
    recorded_at[index] = store_offset_of(record);
    return record;
}

bool thread_counts_collect(struct thread_counts *counts, uint64_t now_ns)
{
    struct collected_work work;
    bool is_readable = has_storage(counts);
    unsigned count = counts->array ? block_counters_function_count() : 0;
    if (count && is_readable)
        block_counters_take_in_local(counts->array, counts->local);
    for (unsigned i = 0; i < count; i++) {
        if (!block_counters_collect(counts->array, i, &work))
            continue;
        if (!work.function->has_running_sum) {
            counts->unsummed_flops += collected_flops(&work);
            counts->unsummed_tiny_blocks += work.tiny_blocks;
        }
        struct record_function *record = record_of(i, work.function->code, now_ns);
        for (unsigned measure = 0; record && measure < WORK_MEASURES; measure++)
            __atomic_fetch_add(&record->work[measure], work.amounts[measure], __ATOMIC_RELAXED);
    }
    return is_readable;
}

void thread_counts_after_fork(void)
{
    for (unsigned i = 0; i < block_counters_function_count(); i++)
        recorded_at[i] = 0;
}
