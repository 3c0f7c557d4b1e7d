#include "compare/causes.h"

#include <math.h>

static const double leading_share = 0.25; /* of the whole change */

enum cause cause_in_size(const struct comparison *comparison)
{
    if (comparison->runs[SIDE_A]->hosts != comparison->runs[SIDE_B]->hosts)
        return CAUSE_HOSTS;
    return comparison->threads_at_once[SIDE_A] != comparison->threads_at_once[SIDE_B]
               ? CAUSE_THREADS
               : CAUSE_NONE;
}

enum factor cause_in_time(const struct comparison *comparison)
{
    struct ratios ratios = pair_ratios(&comparison->total);
    double whole = log(comparison->change.ratio);
    double clock = fmax(-log(ratios.factors[FACTOR_CLOCK]) / whole, 0);
    double on_cpu = comparison->measure == MEASURE_WALL
                        ? fmax(-log(ratios.factors[FACTOR_ON_CPU]) / whole, 0)
                        : 0;
    if (comparison->measure == MEASURE_INSTRUCTIONS || 1 - clock - on_cpu > fmax(clock, on_cpu))
        return FACTOR_PER_CYCLE;
    return clock > on_cpu ? FACTOR_CLOCK : FACTOR_ON_CPU;
}

static double change_in(const struct pair *pair, enum measure measure)
{
    if (measure == MEASURE_WALL || isnan(pair_change_s(pair)))
        return pair_change_s(pair);
    return measure == MEASURE_CPU ? pair->rows[SIDE_B].tally.cpu_s - pair->rows[SIDE_A].tally.cpu_s
                                  : pair->instructions[SIDE_B] - pair->instructions[SIDE_A];
}

const struct pair *cause_in_code(const struct comparison *comparison)
{
    const struct spread *sides = comparison->change.sides;
    double whole = sides[SIDE_B].median - sides[SIDE_A].median, most = leading_share;
    const struct pair *leader = NULL;
    double unpaired_s = 0;
    list_each (function, comparison->functions)
        if (isnan(pair_change_s(function)))
            unpaired_s += function->rows[SIDE_B].wall_s - function->rows[SIDE_A].wall_s;
    /* Functions that cannot be paired may hold a larger change. */
    most = fmax(most, unpaired_s / pair_change_s(&comparison->total));
    list_each (pair, comparison->ranking) {
        double share = change_in(*pair, comparison->measure) / whole;
        if ((*pair)->kind != PART_REGION && share >= most) {
            most = share;
            leader = *pair;
        }
    }
    return leader;
}

bool cause_lies_outside_arithmetic(const struct comparison *comparison)
{
    double outside_s = 0, inside_s = 0;
    double direction = comparison->change.verdict == VERDICT_MORE ? 1 : -1;
    list_each (function, comparison->functions) {
        struct tally both = function->rows[SIDE_A].tally;
        tally_add(&both, &function->rows[SIDE_B].tally, 1);
        bool computes = both.flops_source || tally_arithmetic_s(&both) >= both.cpu_s / 2;
        if (!isnan(pair_change_s(function)))
            *(computes || function->only_waits ? &inside_s : &outside_s) +=
                direction * pair_change_s(function);
    }
    return comparison->change.verdict != VERDICT_SAME &&
           cause_in_time(comparison) == FACTOR_PER_CYCLE &&
           outside_s > fmax(inside_s, leading_share * fabs(pair_change_s(&comparison->total)));
}

enum cause cause_in_rate(const struct comparison *comparison, const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    const struct difference *known = comparison->change.verdict != VERDICT_SAME
                                         ? &comparison->change
                                         : &comparison->time_per_flop;
    enum cause cause = CAUSE_NONE;
    double strongest = 0;

    if (known->verdict == VERDICT_SAME || !pair_is_alike(pair) ||
        (known == &comparison->time_per_flop && !comparison->runs_by_clock) ||
        !difference_exceeds_noise(known, ratios.mflops) || isnan(ratios.factors[FACTOR_PER_CYCLE]))
        return CAUSE_NONE;
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        double contribution = log(ratios.factors[factor]) / log(ratios.mflops);
        if (contribution > strongest) {
            strongest = contribution;
            cause = (enum cause)factor;
        }
    }
    if (cause == CAUSE_ON_CPU && pair->kind != PART_THREAD &&
        cause_in_size(comparison) != CAUSE_NONE)
        return cause_in_size(comparison);
    /* More time outside the arithmetic also lowers the whole run's FLOPs per cycle. */
    return cause == CAUSE_PER_CYCLE && pair == &comparison->total &&
                   cause_lies_outside_arithmetic(comparison)
               ? CAUSE_NONE
               : cause;
}
