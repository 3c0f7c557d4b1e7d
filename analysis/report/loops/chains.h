/* The cycles that each trip of a loop must wait for results of the trip before.
 *
 * A few trips are played on a core with no other limit. Each result is ready a latency after its
 * operands, also where it passes through memory. What the latest one gains in a trip is the chain.
 */
#ifndef TACHO_REPORT_LOOPS_CHAINS_H
#define TACHO_REPORT_LOOPS_CHAINS_H

#include "model/cores.h"
#include "shared/query.h"

struct chain {
    double cycles;
    bool is_reduction; /* it only adds up, so that its order does not matter */
};

/* The instructions are those of a usual trip, in order. */
struct chain chain_of(const struct core_timing *core, const struct dataflow *trip, size_t count);

#endif
