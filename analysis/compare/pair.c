#include "compare/pair.h"

#include "render/rates.h"
#include "util/strings.h"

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

struct change pair_change(const struct pair *pair)
{
    struct change change = { .wall = ratio(pair_wall_s(pair, SIDE_B), pair_wall_s(pair, SIDE_A)),
                             .mflops = ratio(pair_mflops(pair, SIDE_B), pair_mflops(pair, SIDE_A)),
                             .main_cause = FACTORS };
    double strongest = 0;
    for (enum factor factor = 0; factor < FACTORS; factor++)
        change.factors[factor] =
            ratio(pair_factor(pair, SIDE_B, factor), pair_factor(pair, SIDE_A, factor));
    if (!tally_flops_are_comparable(&pair->rows[SIDE_A].tally) ||
        !tally_flops_are_comparable(&pair->rows[SIDE_B].tally))
        change.mflops = change.factors[FACTOR_PER_CYCLE] = NAN;
    if (!(fabs(change.mflops - 1) >= least_change) || isnan(change.factors[FACTOR_PER_CYCLE]))
        return change;
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        double contribution = log(change.factors[factor]) * (change.mflops > 1 ? 1 : -1);
        if (contribution > strongest) {
            strongest = contribution;
            change.main_cause = factor;
        }
    }
    return change;
}

double pair_size_of_change(const struct pair *pair)
{
    struct change change = pair_change(pair);
    double moved = change.mflops > 0 ? change.mflops : change.factors[FACTOR_CLOCK];
    return moved > 0 ? fabs(log(moved)) : 0;
}

char *pair_in_words(const struct pair *pair)
{
    static const char *const causes[FACTORS][2] = {
        { "a lower clock", "a higher clock" },
        { "fewer FLOPs per cycle", "more FLOPs per cycle" },
        { "less time on CPU", "more time on CPU" },
    };
    struct change change = pair_change(pair);
    char *text = string_format("In the %s, ", pair->name);

    if (!(change.mflops > 0))
        string_append(&text, "B took %.2f times as long as A; the change in FLOP rate is n/a.",
                      change.wall);
    else if (change.mflops < 1)
        string_append(&text, "B ran at %.1f%% of A's FLOP rate.", 100 * change.mflops);
    else
        string_append(&text, "B ran at %.2f times A's FLOP rate.", change.mflops);
    for (enum side side = 0; side < SIDES; side++)
        if (change.mflops > 0 && pair_bound(pair, side) != BOUND_NONE)
            string_append(&text, " %s's true rate is %sthe one compared.", side_names[side],
                          bound_words(pair_bound(pair, side)));
    if (change.main_cause != FACTORS)
        string_append(&text, " The main cause is %s.",
                      causes[change.main_cause][change.mflops > 1]);
    return text;
}
