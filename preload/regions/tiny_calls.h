/* BLAS calls so small that their hook takes a good part of their time.
 *
 * In a bare turn they bypass it, and are only numbered. Their FLOPs are taken to be as in the
 * counted turns. A routine that has lately had a large call keeps its hook, since no estimate could
 * stand for another. */
#ifndef TACHO_REGIONS_TINY_CALLS_H
#define TACHO_REGIONS_TINY_CALLS_H

#include "regions/call_state.h"
#include "turns/errors.h"

/* Each region's index in local_counts.bypasses, or 0 for none. */
extern _Atomic uint8_t tiny_calls_bypasses[RECORD_MAX_REGIONS];

/* In every hook. One that was asked for is never bypassed, and only shows progress. */
static inline void tiny_calls_count(struct thread *thread, uint32_t region, bool was_asked_for)
{
    struct tiny_calls_state *tiny = &calls_of(thread)->tiny;
    ++*(was_asked_for ? &tiny->timed_passages : &tiny->passages[tiny_calls_bypasses[region]]);
}

enum { LARGE_CALL_FLOPS = 2000000 };

void tiny_calls_notice_large_call(uint32_t region);

/* For a sample in BLAS code and in no hooked call: whether it is taken to be in one that bypassed
 * its hook. If those were few, they may be tiny no longer, and the bare turn ends. */
bool tiny_calls_claim_sample(struct thread *thread);

/* As thread_observer's collect_calls and choose_bypasses. */
uint64_t tiny_calls_collect(struct thread *thread, struct collection *collection);
bool tiny_calls_choose(struct estimate_check *check);

/* The offset from the thread pointer at which the region's calls are to be numbered, or 0 if they
 * keep their hook. */
int32_t tiny_calls_counter_of(uint32_t region);

#endif
