#include "counting/thread_counts.h"

#include "counting/copy.h"
#include "store/store.h"

enum { COLLECTIONS_PER_RECORDING = 8, MOST_TRIPS_PER_NS = 8, MOST_INSTRUCTIONS_PER_NS = 24 };

/* A thread that ends by a raw system call does not tell us. Its storage may be gone by now, or be
 * another thread's. */
bool thread_counts_are_readable(const struct thread_counts *counts)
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
    return counts->array && thread_counts_are_readable(counts) &&
           (counts->local->array == counts->array->counts ||
            __atomic_compare_exchange_n(&counts->local->array, &unattached, counts->array->counts,
                                        false, __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

static unsigned function_count(const struct thread_counts *counts)
{
    return counts->array ? block_counters_function_count() : 0;
}

/* A forked child has its parent's counts, and the array may hold those of an earlier thread. */
void thread_counts_start(struct thread_counts *counts)
{
    struct block_counts *array = counts->array;
    counts->local = &local_counts;
    __builtin_memset(local_counts.bypasses, 0, sizeof local_counts.bypasses);
    if (!counting_has_copies)
        return;
    local_counts.sums = (struct flop_sums){ 0 };
    __builtin_memset(local_counts.blocks, 0, sizeof local_counts.blocks);
    if (array)
        block_counters_take_in_local(array->counts, &local_counts);
    for (unsigned f = 0; f < function_count(counts); f++) {
        const struct counted_function *function = block_counters_function(f);
        unsigned first = function->first_counter;
        for (unsigned i = first; i < first + function->counter_count; i++)
            if (array->collected[i] != array->counts[i] || array->has_unrecorded[f]) {
                array->collected[i] = array->counts[i];
                array->unrecorded[i] = (struct unrecorded_runs){ 0 };
            }
    }
    thread_counts_attach(counts);
}

/* A thread-local count falls when its storage passes to a new thread. A loop's is nonsense if a
 * signal's handler ran another such loop meanwhile. */
static uint64_t runs_in(const struct block_counter *counter, int64_t increase,
                        const struct collection *collection)
{
    if (counter->counts_exits || !counter->block->verbatim)
        return increase > 0 ? (uint64_t)increase : 0;
    int64_t step = counter->block->induction.step;
    uint64_t trips = (uint64_t)(increase / step);
    return increase % step || trips / MOST_TRIPS_PER_NS > collection->life_cpu_ns ? 0 : trips;
}

struct work {
    int64_t amounts[WORK_MEASURES];
    uint64_t flops, shared_flops;
};

static void add_runs(struct work *work, const struct block_counter *counter, uint64_t runs)
{
    for (unsigned measure = 0; measure < WORK_MEASURES; measure++)
        work->amounts[measure] += (int64_t)runs * counter->weights[measure];
    work->flops += runs * block_counter_flops(counter);
    work->shared_flops += runs * counter->shared_flops;
}

/* Masks can leave fewer FLOPs than hardware counters see. */
static uint64_t unshared_flops(const struct work *work)
{
    return work->flops > work->shared_flops ? work->flops - work->shared_flops : 0;
}

/* Each group has done its ratio of the mix, or the timed one of the thread's own turn. */
static void add_estimate(struct thread_counts *counts, const struct collection *collection,
                         unsigned index, const uint64_t ratios[GROUPS])
{
    const struct counted_function *function = block_counters_function(index);
    struct block_counts *array = counts->array;
    struct work work = { 0 };
    bool has_run = false;
    each_counter_of (counter, function) {
        size_t i = (size_t)(counter - block_counters());
        uint64_t base = counter->group == TIMED_GROUP ? array->turn_runs[i] : counter->mix;
        uint64_t runs = ratio_times(ratios[counter->group], base << ESTIMATE_SHIFT);
        if (!runs)
            continue;
        has_run = true;
        array->unrecorded[i].estimated += runs;
        add_runs(&work, counter, runs);
    }
    if (!has_run)
        return;
    array->has_unrecorded[index] = true;
    for (unsigned measure = 0; measure < WORK_MEASURES; measure++)
        work.amounts[measure] /= 1 << ESTIMATE_SHIFT;
    counts->estimated_flops += ratio_times(
        function->has_running_sum ? collection->own_share : RATIO_ONE,
        unshared_flops(&work) >> ESTIMATE_SHIFT);
    counts->shared_flops += work.shared_flops >> ESTIMATE_SHIFT;
    function_records_add_work(index, work.amounts, work.flops >> ESTIMATE_SHIFT,
                              collection->now_ns);
}

/* A point may come to run far more often than its group does, as a rare branch can. */
static void estimate_from_points(struct thread_counts *counts, const struct collection *collection,
                                 unsigned index, uint64_t points[GROUPS])
{
    const struct counted_function *function = block_counters_function(index);
    for (unsigned group = FIRST_POINTED_GROUP; group < GROUPS; group++) {
        const struct group_mix *mix = &function->groups[group];
        uint64_t most = ratio_of(MOST_INSTRUCTIONS_PER_NS * collection->cpu_ns, mix->instructions);
        points[group] = ratio_of(points[group], mix->points);
        points[group] = points[group] < most ? points[group] : most;
    }
    add_estimate(counts, collection, index, points);
}

static void collect_function(struct thread_counts *counts, struct collection *collection,
                             unsigned index)
{
    const struct counted_function *function = block_counters_function(index);
    struct block_counts *array = counts->array;
    const struct block_counter *counters = block_counters();
    bool is_bare = collection->turn == TURN_BARE, has_run = false, has_points = false;
    uint64_t points[GROUPS];
    struct work work;

    for (unsigned i = function->first_counter, end = i + function->counter_count; i < end; i++) {
        uint64_t count = __atomic_load_n(&array->counts[i], __ATOMIC_RELAXED);
        if (count == array->collected[i])
            continue;
        uint64_t runs = runs_in(&counters[i], (int64_t)(count - array->collected[i]), collection);
        array->collected[i] = count;
        if (!runs || (is_bare && counters[i].group))
            continue;
        if (!has_run) {
            work = (struct work){ 0 };
            __builtin_memset(points, 0, sizeof points);
        }
        has_run = true;
        add_runs(&work, &counters[i], runs);
        array->unrecorded[i].counted += runs;
        collection->cost_ps += runs * counters[i].cost_ps;
        collection->progress += counters[i].shows_progress ? runs : 0;
        if (collection->turn == TURN_COUNTED)
            array->turn_runs[i] += runs;
        has_points |= counters[i].point_of;
        for (unsigned groups = counters[i].point_of; groups; groups &= groups - 1)
            points[__builtin_ctz(groups)] += runs;
    }
    if (!has_run)
        return;
    array->has_unrecorded[index] = true;
    *(function->has_running_sum ? &collection->summed_flops : &counts->unsummed_flops) +=
        unshared_flops(&work);
    counts->shared_flops += work.shared_flops;
    function_records_add_work(index, work.amounts, 0, collection->now_ns);
    if (is_bare && has_points)
        estimate_from_points(counts, collection, index, points);
}

static void record_runs(struct block_counts *array, unsigned index)
{
    if (!array->has_unrecorded[index])
        return;
    function_records_add_runs(index, array->unrecorded);
    array->has_unrecorded[index] = false;
}

void thread_counts_collect(struct thread_counts *counts, struct collection *collection)
{
    unsigned count = function_count(counts);
    if (count && thread_counts_are_readable(counts))
        block_counters_take_in_local(counts->array->counts, counts->local);
    counts->collections++;
    for (unsigned i = 0; i < count; i++) {
        collect_function(counts, collection, i);
        if ((i + counts->collections) % COLLECTIONS_PER_RECORDING == 0)
            record_runs(counts->array, i);
    }
}

void thread_counts_repeat_turn(struct thread_counts *counts, struct collection *collection,
                               uint64_t ratio)
{
    const uint64_t ratios[GROUPS] = { [TIMED_GROUP] = ratio };
    for (unsigned i = 0; ratio && i < function_count(counts); i++)
        if (block_counters_function(i)->has_groups && !block_counters_function(i)->copy->is_retired)
            add_estimate(counts, collection, i, ratios);
}

void thread_counts_forget_turn(struct thread_counts *counts)
{
    for (unsigned f = 0; f < function_count(counts); f++) {
        const struct counted_function *function = block_counters_function(f);
        unsigned first = function->first_counter;
        for (unsigned i = first; i < first + function->counter_count; i++)
            if (counts->array->turn_runs[i])
                counts->array->turn_runs[i] = 0;
    }
}

void thread_counts_finish(struct thread_counts *counts)
{
    for (unsigned i = 0; i < function_count(counts); i++)
        record_runs(counts->array, i);
}
