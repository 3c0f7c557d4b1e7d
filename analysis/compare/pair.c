#include "compare/pair.h"

#include <math.h>

const char *const side_names[SIDES] = { "A", "B" };
const char *const part_kind_names[] = { "span", "thread", "function", "wait", "region" };

static const double even_share = 0.1; /* amounts within this are the same work or time */

const char *pair_label(const struct pair *pair)
{
    return pair->display_name ? pair->display_name : pair->name;
}

double pair_wall_s(const struct pair *pair, enum side side)
{
    return pair->is_in[side] ? pair->rows[side].wall_s : NAN;
}

double pair_mflops(const struct pair *pair, enum side side)
{
    return pair->is_in[side] ? row_mflops(&pair->rows[side]) : NAN;
}

enum flops_bound pair_bound(const struct pair *pair, enum side side)
{
    return tally_flops_bound(&pair->rows[side].tally);
}

bool pair_loses_cycles(const struct pair *pair)
{
    return tally_loses_cycles(&pair->rows[SIDE_A].tally) ||
           tally_loses_cycles(&pair->rows[SIDE_B].tally);
}

bool pair_is_partial(const struct pair *pair, enum side side)
{
    return pair->is_in[side] && pair_bound(pair, side) == BOUND_LOWER;
}

/* Returns the average number of busy CPUs. If the rate is known, system time that the counters
 * did not see is left out, as it is from the cycle count. */
static double cpus_busy(const struct row *row)
{
    double per_cpu = 1000 * tally_delivered_ghz(&row->tally) * tally_flops_per_cycle(&row->tally);
    return per_cpu > 0 ? row_mflops(row) / per_cpu : ratio(row_cpu_s(row), row->wall_s);
}

double pair_factor(const struct pair *pair, enum side side, enum factor factor)
{
    const struct row *row = &pair->rows[side];
    if (!pair->is_in[side])
        return NAN;
    if (factor == FACTOR_CLOCK)
        return tally_delivered_ghz(&row->tally);
    if (factor == FACTOR_PER_CYCLE)
        return pair_is_partial(pair, side) ? NAN : tally_flops_per_cycle(&row->tally);
    return cpus_busy(row);
}

const char *pair_only_in(const struct pair *pair)
{
    return pair->is_exclusive ? side_names[pair->is_in[SIDE_A] ? SIDE_A : SIDE_B] : NULL;
}

double pair_change_s(const struct pair *pair)
{
    return pair->lack_is_zero ? pair->rows[SIDE_B].wall_s - pair->rows[SIDE_A].wall_s
                              : pair_wall_s(pair, SIDE_B) - pair_wall_s(pair, SIDE_A);
}

struct ratios pair_ratios(const struct pair *pair)
{
    const struct tally *a = &pair->rows[SIDE_A].tally, *b = &pair->rows[SIDE_B].tally;
    struct ratios ratios = { .wall = ratio(pair_wall_s(pair, SIDE_B), pair_wall_s(pair, SIDE_A)),
                             .cpu = ratio(b->cpu_s, a->cpu_s),
                             .flops = ratio(tally_flops(b), tally_flops(a)),
                             .mflops =
                                 ratio(pair_mflops(pair, SIDE_B), pair_mflops(pair, SIDE_A)) };
    for (enum factor factor = 0; factor < FACTORS; factor++)
        ratios.factors[factor] =
            ratio(pair_factor(pair, SIDE_B, factor), pair_factor(pair, SIDE_A, factor));
    if (!tally_flops_are_comparable(a) || !tally_flops_are_comparable(b))
        ratios.flops = ratios.mflops = ratios.factors[FACTOR_PER_CYCLE] = NAN;
    return ratios;
}

bool ratio_is_even(double b_over_a)
{
    return b_over_a >= 1 - even_share && b_over_a <= 1 / (1 - even_share);
}

bool pair_is_alike(const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    return pair->is_in[SIDE_A] && pair->is_in[SIDE_B] &&
           (isnan(ratios.flops) || ratio_is_even(ratios.cpu) || ratio_is_even(ratios.flops) ||
            ratio_is_even(ratios.wall));
}

double pair_size_of_change(const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    double moved = ratios.mflops > 0 ? ratios.mflops : ratios.factors[FACTOR_CLOCK];
    return moved > 0 ? fabs(log(moved)) : 0;
}
