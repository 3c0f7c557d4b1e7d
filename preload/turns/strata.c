#include "turns/strata.h"

#include "base/ratio.h"

enum { LEAST_NS = 200000 };

void strata_count(struct strata *strata, uint64_t cpu_ns, uint64_t amount)
{
    strata->counting[strata->is_inside].cpu_ns += cpu_ns;
    strata->counting[strata->is_inside].amount += amount;
}

uint64_t stratum_amount_in(uint64_t cpu_ns, const struct stratum *stratum,
                           const struct stratum *other)
{
    const struct stratum *rate = stratum->cpu_ns ? stratum : other;
    return ratio_times(ratio_of(cpu_ns, rate->cpu_ns), rate->amount);
}

static uint64_t amount_in(const struct strata *strata, bool is_inside, uint64_t cpu_ns)
{
    return stratum_amount_in(cpu_ns, &strata->known[is_inside], &strata->known[!is_inside]);
}

uint64_t strata_estimate(struct strata *strata, uint64_t cpu_ns)
{
    bool is_known = strata->known[strata->is_inside].cpu_ns;
    strata->unknown_in_a_row = is_known ? 0 : strata->unknown_in_a_row + 1;
    return amount_in(strata, strata->is_inside, cpu_ns);
}

struct strata_test strata_test(const struct strata *strata)
{
    const struct stratum *counting = strata->counting;
    return (struct strata_test){ amount_in(strata, false, counting[false].cpu_ns) +
                                     amount_in(strata, true, counting[true].cpu_ns),
                                 counting[false].amount + counting[true].amount };
}

/* If the groups have changed much, the samples were divided by others, and the turn is one stratum.
 */
void strata_close_turn(struct strata *strata, uint64_t amount)
{
    struct stratum *known = strata->known, *counting = strata->counting;
    uint64_t before = counting[false].amount + counting[true].amount;
    if (amount / 2 > before || before / 2 > amount) {
        known[strata->is_inside] =
            (struct stratum){ counting[false].cpu_ns + counting[true].cpu_ns, amount };
        known[!strata->is_inside] = (struct stratum){ 0, 0 };
    } else {
        for (int i = 0; i < 2; i++) {
            known[i] = counting[i].cpu_ns >= LEAST_NS ? counting[i] : known[i];
            known[i].amount =
                before ? ratio_times(ratio_of(amount, before), known[i].amount) : known[i].amount;
        }
    }
    counting[false] = counting[true] = (struct stratum){ 0, 0 };
    strata->unknown_in_a_row = 0;
}
