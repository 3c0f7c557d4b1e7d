/* Counters of how often the blocks of counted code ran, and what one count of each stands for.
 *
 * Every thread has an array of counts, which the code finds through a thread-local pointer. The
 * counters of one function lie side by side in it. A count times the counter's weights is work that
 * the function did.
 *
 * A few counters, for the blocks in which samples found each function, are thread-local themselves,
 * which is quicker. There cannot be many, since such storage comes out of every thread's stack. */
#ifndef TACHO_COUNTING_BLOCK_COUNTERS_H
#define TACHO_COUNTING_BLOCK_COUNTERS_H

#include "base/span.h"
#include "shared/vocabulary.h"

enum {
    MAX_BLOCK_COUNTERS = 32768,
    MAX_COUNTED_FUNCTIONS = 4096,
    LOCAL_COUNTERS = 48,
    NOT_LOCAL = -1
};

struct block_counter {
    /* They also cover blocks that have no counter, so they can be negative, but not for FLOPs. */
    int32_t weights[WORK_MEASURES];
    bool is_tiny; /* its block: see blocks.h */
};

struct counted_function {
    struct span code;
    unsigned first_counter, counter_count;
    bool has_running_sum; /* its code also adds its FLOPs to the thread's sums as it runs */
};

struct block_counts {
    uint64_t counts[MAX_BLOCK_COUNTERS];
    uint64_t collected[MAX_BLOCK_COUNTERS]; /* each count when it was last collected */
};

enum { LOOP_SUMS = 8, TINY_SUMS = 8, BLAS_SUMS = 4 };

/* Block counters give a thread's FLOPs, but are too many to read at every hooked call. So code that
 * such calls may run also keeps running sums. Neighbouring blocks add to different ones, since
 * additions to one have to wait for each other. */
struct flop_sums {
    uint64_t loops[LOOP_SUMS];
    /* A tiny block that has N FLOPs adds to the Nth, so that we can tell how often those ran. */
    uint64_t tiny[TINY_SUMS];
    uint64_t blas[BLAS_SUMS]; /* code of a BLAS library, which hooked calls run too */
};

/* What counted code finds through the thread pointer. */
struct local_counts {
    struct flop_sums sums;
    uint64_t *array, blocks[LOCAL_COUNTERS];
};

extern _Thread_local struct local_counts local_counts;

/* Until this is true, every thread's counts are 0. */
extern _Atomic bool counting_has_copies;

static inline uint64_t local_counts_blas(const struct local_counts *counts)
{
    uint64_t flops = 0;
    for (unsigned i = 0; i < BLAS_SUMS; i++)
        flops += counts->sums.blas[i];
    return flops;
}

static inline uint64_t local_counts_total(const struct local_counts *counts)
{
    uint64_t flops = local_counts_blas(counts);
    for (unsigned i = 0; i < LOOP_SUMS; i++)
        flops += counts->sums.loops[i];
    for (unsigned i = 0; i < TINY_SUMS; i++)
        flops += counts->sums.tiny[i];
    return flops;
}

/* Where a thread counts until it has an array of its own. Nothing reads this one. */
extern uint64_t discarded_block_counts[MAX_BLOCK_COUNTERS];

/* Room for the next function's counters, or NULL. It also gives the index of the first. Only one
 * thread at a time may use this and the next two functions. */
struct block_counter *block_counters_reserve(unsigned count, unsigned *first);
void block_counters_commit(const struct counted_function *function);

/* Gives one of those counters a thread-local count. Returns its index, or NOT_LOCAL. */
int8_t block_counters_make_local(unsigned counter);

/* From any thread: takes a committed counter's FLOPs, and nothing else, from these amounts. */
void block_counters_set_flops(unsigned counter, const int32_t work[WORK_MEASURES]);

unsigned block_counters_function_count(void);
const struct counted_function *block_counters_function(unsigned index);

struct collected_work {
    const struct counted_function *function;
    int64_t amounts[WORK_MEASURES];
    uint64_t tiny_blocks;
};

/* Before collecting, if the thread's storage can still be read. */
void block_counters_take_in_local(struct block_counts *counts, const struct local_counts *local);

/* What a thread did in one function since the last such call. False if it did nothing there. */
bool block_counters_collect(struct block_counts *counts, unsigned function,
                            struct collected_work *work);

static inline uint64_t collected_flops(const struct collected_work *work)
{
    int64_t flops = 0;
    for (unsigned width = 0; width < FLOP_WIDTHS; width++)
        flops += work->amounts[width];
    return (uint64_t)flops;
}

#endif
