/* Counts the arithmetic of the code that samples land in, by running a copy of it that has
 * counters. arch/x86_64/code_copy.h explains the mechanism. Other architectures refuse. */
#ifndef TACHO_ARCH_CODE_COUNTER_H
#define TACHO_ARCH_CODE_COUNTER_H

#include "base/block_counters.h"
#include "base/memory_changes.h"
#include "base/moved_code.h"

#include <ucontext.h>

enum { LOOP_SUMS = 8, BRIEF_SUMS = 8, BLAS_SUMS = 4 };

/* Block counters give a thread's FLOPs, but are too many to read at every hooked call. So code that
 * such calls may run also keeps running sums. Neighbouring blocks add to different ones, since
 * additions to one have to wait for each other. */
struct flop_sums {
    uint64_t loops[LOOP_SUMS];
    /* Blocks that are entered and left at once pay most for being counted. One that has N FLOPs
     * adds to the Nth of these, so we can tell how often such blocks ran. */
    uint64_t brief[BRIEF_SUMS];
    uint64_t blas[BLAS_SUMS]; /* code of a BLAS library, which hooked calls run too */
};

struct code_counters {
    struct flop_sums sums;
    uint64_t *block_counts, quick_counts[QUICK_COUNTERS]; /* see base/block_counters.h */
};

extern _Thread_local struct code_counters code_counters;

/* Until this is true, every thread's counters are 0. */
extern _Atomic bool code_counter_has_copies;

static inline uint64_t code_counters_blas(const struct code_counters *counters)
{
    uint64_t flops = 0;
    for (unsigned i = 0; i < BLAS_SUMS; i++)
        flops += counters->sums.blas[i];
    return flops;
}

static inline uint64_t code_counters_total(const struct code_counters *counters)
{
    uint64_t flops = code_counters_blas(counters);
    for (unsigned i = 0; i < LOOP_SUMS; i++)
        flops += counters->sums.loops[i];
    for (unsigned i = 0; i < BRIEF_SUMS; i++)
        flops += counters->sums.brief[i];
    return flops;
}

/* Counts arithmetic of these kinds (enum arithmetic_kind). If it is thorough, it looks through all
 * code that a sample lands in; otherwise only where the sample shows arithmetic.
 * Returns NULL or why it cannot count. */
const char *code_counter_start(unsigned kinds, bool is_thorough);

struct sampled_code {
    uint16_t flags;      /* enum sample_flag */
    bool made_copy;      /* so there may be more code to find */
    bool expects_code;   /* the thread is in a JIT compiler */
    uintptr_t resume_at; /* where the thread should go on, or 0 for where it was */
};

/* How hooked calls relate to some code. */
enum code_use { USED_APART_FROM_CALLS, USED_IN_HOOKED_CALLS, USED_BY_BLAS };

/* From a sample, with signals blocked: says whether the code at pc was being counted, and starts
 * counting it if not. `code` holds the bytes around pc, as in a record's sample. */
struct sampled_code code_counter_observe(uintptr_t pc, const uint8_t *code, enum code_use use);

/* From a sample: an address of the data that the thread is working on in counted code, or 0.
 * `turn` should differ from sample to sample. */
uintptr_t code_counter_data_address(const ucontext_t *context, unsigned turn);

/* From a sample: from now on, the block that the thread is in counts as many FLOPs as its masks and
 * tiles now allow. */
void code_counter_weigh_lanes(const ucontext_t *context);

/* From a sample at pc: stops counting brief blocks. */
void code_counter_withdraw_brief_blocks(uintptr_t pc);

/* From a sample, after the thread may have been stopped. */
void code_counter_look_for_debugger(void);

/* From any signal, with no lock. The first takes the thread from a place in moved code to the
 * original. The second does so if it is in a copy that has been retired. */
void code_counter_leave(ucontext_t *context, const struct code_place *place);
void code_counter_leave_if_retired(ucontext_t *context);

/* Whether the instruction that a place in a copy stands for is one that we have replaced. */
bool code_counter_has_patched(const struct code_place *place);

/* No more code is copied, since the program has a thread pointer of its own. True the first time.
 */
bool code_counter_notice_thread_pointer(void);

/* A quick test, with no lock, of whether code_counter_prepare_for needs to be called. */
bool code_counter_minds(const struct memory_change *change);

/* The rest need the toolbox locked, if only to undo. */

/* Returns whether any copy was retired. */
bool code_counter_prepare_for(const struct memory_change *change);

/* Retires the copies in these pages. */
void code_counter_vacate(struct span pages);

/* Retires the copy that the calling thread is in. False if that cannot be done now. */
bool code_counter_restore(const struct code_place *place);

/* For a new thread pointer or a sandbox, while no library can be unloaded. */
void code_counter_retire_all(void);

#endif
