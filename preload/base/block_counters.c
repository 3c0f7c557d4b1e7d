#include "base/block_counters.h"

#include "base/memory.h"

uint64_t discarded_block_counts[MAX_BLOCK_COUNTERS];

static struct {
    struct counted_function functions[MAX_COUNTED_FUNCTIONS];
    struct block_counter counters[MAX_BLOCK_COUNTERS];
} * table;
static unsigned counter_count, quick_reserved, quick_counters[QUICK_COUNTERS];
static _Atomic unsigned function_count, quick_count;

struct block_counter *block_counters_reserve(unsigned count, unsigned *first)
{
    if (!table)
        table = memory_map(sizeof *table);
    if (!table || function_count == MAX_COUNTED_FUNCTIONS ||
        count > MAX_BLOCK_COUNTERS - counter_count)
        return NULL;
    *first = counter_count;
    quick_reserved = quick_count;
    return &table->counters[counter_count];
}

void block_counters_commit(const struct counted_function *function)
{
    table->functions[function_count] = *function;
    counter_count += function->counter_count;
    quick_count = quick_reserved;
    function_count++;
}

int8_t block_counters_make_quick(unsigned counter)
{
    if (quick_reserved == QUICK_COUNTERS)
        return NOT_QUICK;
    quick_counters[quick_reserved] = counter;
    return (int8_t)quick_reserved++;
}

void block_counters_take_in_quick(struct block_counts *counts, const uint64_t *quick_counts)
{
    for (unsigned i = 0, count = quick_count; i < count; i++)
        counts->counts[quick_counters[i]] = __atomic_load_n(&quick_counts[i], __ATOMIC_RELAXED);
}

void block_counters_set_flops(unsigned counter, const int32_t work[WORK_MEASURES])
{
    for (unsigned measure = 0; measure < WORK_MEASURES; measure++)
        if (work_measure_is_flops(measure))
            __atomic_store_n(&table->counters[counter].weights[measure], work[measure],
                             __ATOMIC_RELAXED);
}

unsigned block_counters_function_count(void)
{
    return function_count;
}

const struct counted_function *block_counters_function(unsigned index)
{
    return &table->functions[index];
}

bool block_counters_collect(struct block_counts *counts, unsigned function,
                            struct collected_work *work)
{
    const struct counted_function *counted = &table->functions[function];
    unsigned end = counted->first_counter + counted->counter_count;
    bool has_run = false;

    for (unsigned i = counted->first_counter; i < end; i++) {
        int64_t runs =
            (int64_t)(__atomic_load_n(&counts->counts[i], __ATOMIC_RELAXED) - counts->collected[i]);
        if (runs)
            counts->collected[i] += (uint64_t)runs;
        /* A thread-local count falls when its storage passes to a new thread. */
        if (runs <= 0)
            continue;
        if (!has_run)
            *work = (struct collected_work){ .function = counted };
        has_run = true;
        work->brief_blocks += table->counters[i].is_brief ? (uint64_t)runs : 0;
        for (unsigned measure = 0; measure < WORK_MEASURES; measure++)
            work->amounts[measure] += runs * table->counters[i].weights[measure];
    }
    return has_run;
}
