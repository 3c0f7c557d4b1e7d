#include "metrics/pair.h"

#include <math.h>

const char *const side_names[SIDES] = { "A", "B" };

static const double least_change = 0.03;

double pair_wall_s(const struct pair *pair, enum side side)
{
    return pair->is_in[side] ? pair->rows[side].wall_s : NAN;
}

double pair_mflops(const struct pair *pair, enum side side)
{
    return pair->is_in[side] ? row_mflops(&pair->rows[side]) : NAN;
}

/* Where the rate is known this leaves out the time that a core was halted, as its cycles do. */
static double cpus_busy(const struct row *row)
{
    double per_cpu = 1000 * tally_ghz(&row->tally) * tally_flops_per_cycle(&row->tally);
    return per_cpu > 0 ? row_mflops(row) / per_cpu : ratio(row_cpu_s(row), row->wall_s);
}

double pair_factor(const struct pair *pair, enum side side, enum factor factor)
{
    const struct row *row = &pair->rows[side];
    if (!pair->is_in[side])
        return NAN;
    if (factor == FACTOR_CLOCK)
        return tally_ghz(&row->tally);
    return factor == FACTOR_PER_CYCLE ? tally_flops_per_cycle(&row->tally) : cpus_busy(row);
}

struct change pair_change(const struct pair *pair)
{
    struct change change = { .wall = ratio(pair_wall_s(pair, SIDE_B), pair_wall_s(pair, SIDE_A)),
                             .mflops = ratio(pair_mflops(pair, SIDE_B), pair_mflops(pair, SIDE_A)),
                             .main_cause = FACTORS };
    double strongest = 0;
    for (enum factor factor = 0; factor < FACTORS; factor++)
        change.factors[factor] =
            ratio(pair_factor(pair, SIDE_B, factor), pair_factor(pair, SIDE_A, factor));
    if (!(fabs(change.mflops - 1) >= least_change) || isnan(change.factors[FACTOR_PER_CYCLE]))
        return change;
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        double push = log(change.factors[factor]) * (change.mflops > 1 ? 1 : -1);
        if (push > strongest) {
            strongest = push;
            change.main_cause = factor;
        }
    }
    return change;
}
