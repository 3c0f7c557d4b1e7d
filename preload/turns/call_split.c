#include "turns/call_split.h"

#include "base/ratio.h"

enum { LEAST_NS = 1000000, MEMORY_NS = 32000000, NOTICEABLE_PART = 8 };

static void add_to_side(struct stratum *side, struct stratum part)
{
    if (side->cpu_ns > MEMORY_NS)
        *side = (struct stratum){ side->cpu_ns / 2, side->amount / 2 };
    side->cpu_ns += part.cpu_ns;
    side->amount += part.amount;
}

void call_split_count(struct call_split *known, struct call_split interval)
{
    add_to_side(&known->own, interval.own);
    add_to_side(&known->in_calls, interval.in_calls);
}

uint64_t call_split_own_share(const struct call_split *known, struct call_split interval)
{
    uint64_t own = stratum_amount_in(interval.own.cpu_ns, &known->own, &known->in_calls);
    uint64_t in_calls = stratum_amount_in(interval.in_calls.cpu_ns, &known->in_calls, &known->own);
    return in_calls ? ratio_of(own, own + in_calls) : RATIO_ONE;
}

uint64_t call_split_most_own_flops(const struct call_split *known, struct call_split interval)
{
    uint64_t usual = stratum_amount_in(interval.own.cpu_ns, &known->own, &known->in_calls);
    uint64_t most = usual + usual / 4;
    if (!known->in_calls.amount)
        return UINT64_MAX;
    return most > interval.own.amount ? most - interval.own.amount : 0;
}

bool call_split_is_guess(const struct call_split *known, struct call_split interval)
{
    uint64_t noticeable_ns = (interval.own.cpu_ns + interval.in_calls.cpu_ns) / NOTICEABLE_PART;
    return (known->own.amount || known->in_calls.amount) &&
           ((known->own.cpu_ns < LEAST_NS && interval.own.cpu_ns > noticeable_ns) ||
            (known->in_calls.cpu_ns < LEAST_NS && interval.in_calls.cpu_ns > noticeable_ns));
}
