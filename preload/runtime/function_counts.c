#include "runtime/function_counts.h"

#include "arch/cpu.h"
#include "base/module.h"
#include "runtime/modules_seen.h"
#include "store/store.h"

#include <stdatomic.h>

/* The file offset of each function's record_function, or 0 before it first runs. */
static _Atomic uint32_t recorded_at[MAX_COUNTED_FUNCTIONS];

/* Each function's start as modules_seen_add gave it, or 0. */
static _Atomic uint64_t starts[MAX_COUNTED_FUNCTIONS];

static bool is_equipped(const struct thread *thread)
{
    return thread->block_counts &&
           thread->meter.code_counters->block_counts == thread->block_counts->counts;
}

/* A thread that ended by a raw system call has not told us, and its storage may be another's by
 * now. So only the value that no one else has is replaced. */
static void equip(struct thread *thread)
{
    uint64_t *unequipped = discarded_block_counts,
             **pointer = &thread->meter.code_counters->block_counts;
    if (!thread->block_counts)
        thread->block_counts = memory_map(sizeof *thread->block_counts);
    if (!thread->block_counts)
        store_limit_reached(LIMIT_CODE_SITES);
    else if (pointer == &code_counters.block_counts || memory_is_readable((uintptr_t)pointer))
        __atomic_compare_exchange_n(pointer, &unequipped, thread->block_counts->counts, false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

/* The array may hold counts of the thread that had this state before, or of a parent process. */
void function_counts_start(struct thread *thread)
{
    struct collected_work ignored;
    __builtin_memset(code_counters.quick_counts, 0, sizeof code_counters.quick_counts);
    unsigned count = block_counters_function_count();
    if (thread->block_counts)
        block_counters_take_in_quick(thread->block_counts, code_counters.quick_counts);
    for (unsigned i = 0; thread->block_counts && i < count; i++)
        block_counters_collect(thread->block_counts, i, &ignored);
    if (count)
        equip(thread);
}

/* One that is busy with its lock equips itself in its next sample. */
static void equip_others(const struct thread *self)
{
    struct thread *thread;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));)
        if (thread != self && lock_try(&thread->lock)) {
            if (thread->record && thread->meter.code_counters)
                equip(thread);
            lock_release(&thread->lock);
        }
}

bool function_counts_keep_up(struct thread *thread)
{
    static _Atomic bool has_equipped_others;
    if (!block_counters_function_count() || is_equipped(thread))
        return true;
    equip(thread);
    if (!atomic_exchange(&has_equipped_others, true))
        equip_others(thread);
    return is_equipped(thread);
}

/* Other threads may have added functions too, of libraries that could be closing by now. */
void function_counts_note_module(uintptr_t pc, unsigned first)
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

void function_counts_collect(struct thread *thread, bool has_storage)
{
    struct collected_work work;
    unsigned count = thread->block_counts ? block_counters_function_count() : 0;
    if (count && has_storage)
        block_counters_take_in_quick(thread->block_counts,
                                     thread->meter.code_counters->quick_counts);
    for (unsigned i = 0; i < count; i++) {
        if (!block_counters_collect(thread->block_counts, i, &work))
            continue;
        if (!work.function->has_running_sum) {
            thread->meter.unsummed_flops += collected_flops(&work);
            thread->meter.unsummed_brief_blocks += work.brief_blocks;
        }
        struct record_function *record = record_of(i, work.function->code, thread->record->last.ns);
        for (unsigned measure = 0; record && measure < WORK_MEASURES; measure++)
            __atomic_fetch_add(&record->work[measure], work.amounts[measure], __ATOMIC_RELAXED);
    }
}

void function_counts_after_fork(void)
{
    for (unsigned i = 0; i < block_counters_function_count(); i++)
        recorded_at[i] = 0;
}
