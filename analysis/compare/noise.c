#include "compare/noise.h"

#include <math.h>
#include <string.h>

/* noise.h gives the rule. */
static const double usual_runs = 5, least_noise = 0.05, least_count_noise = 0.005;
static const double twins_scale = 2, least_corroborated_share = 0.5;
static const double start_up_noise_s = 0.002;
static const double least_module_share = 0.05; /* of the time, for a module's build to matter */

typedef double amount_fn(const struct run_measures *run, enum measure measure);

bool runs_are_twins(const struct report *const runs[SIDES])
{
    const struct process_report *a = report_busiest_process(runs[SIDE_A]),
                                *b = report_busiest_process(runs[SIDE_B]);
    double flops = ratio(runs[SIDE_B]->runs.at->flops, runs[SIDE_A]->runs.at->flops);
    bool has_script = strchr(a->code, ' ');
    for (enum side side = 0; side < SIDES; side++)
        list_each (library, runs[side]->libraries) {
            const char *other = report_build_of(runs[!side], library->module);
            if (library->share > least_module_share &&
                !(other && other[0] && !strcmp(other, library->build)))
                return false;
        }
    return runs[SIDE_A]->libraries.count && !has_script && (isnan(flops) || ratio_is_even(flops)) &&
           runs[SIDE_A]->threads.count == runs[SIDE_B]->threads.count &&
           !strcmp(a->command, b->command) && !strcmp(a->host, b->host);
}

static double plain(const struct run_measures *run, enum measure measure)
{
    return run->amounts[measure];
}

static double in_cycles(const struct run_measures *run, enum measure measure)
{
    return run->amounts[measure] * run->ghz;
}

static double seconds_a_flop(const struct run_measures *run, enum measure measure)
{
    return ratio(run->amounts[measure], run->flops);
}

/* Counts hardly drift, but they miss whatever ran uncounted. */
static double least_noise_of(const struct report *const runs[SIDES], enum measure measure,
                             double scale)
{
    double least = measure == MEASURE_INSTRUCTIONS ? least_count_noise : least_noise * scale;
    for (enum side side = 0; side < SIDES; side++)
        list_each (run, runs[side]->runs)
            least = fmax(least, measure == MEASURE_INSTRUCTIONS
                                    ? 1 - run->counted_share
                                    : ratio(start_up_noise_s, run->amounts[measure]));
    return least;
}

static void judge(struct difference *difference)
{
    difference->verdict = !difference_exceeds_noise(difference, difference->ratio) ? VERDICT_SAME
                          : difference->ratio > 1                                  ? VERDICT_MORE
                                                                                   : VERDICT_LESS;
}

static struct difference difference_of(const struct report *const runs[SIDES], enum measure measure,
                                       bool are_twins, amount_fn *amount)
{
    struct difference difference;
    double spreads = 0, fewest = INFINITY;
    for (enum side side = 0; side < SIDES; side++) {
        LIST(double) amounts = { 0 };
        list_each (run, runs[side]->runs)
            if (amount(run, measure) > 0)
                *list_add(&amounts) = amount(run, measure);
        sort_numbers(amounts.at, amounts.count);
        double quartile = amounts.count ? amounts.at[amounts.count - 1 - amounts.count / 4] : NAN;
        struct spread spread = difference.sides[side] = spread_of(amounts.at, amounts.count);
        spreads += (quartile - spread.min) / spread.median;
        fewest = fmin(fewest, (double)runs[side]->runs.count);
        free(amounts.at);
    }
    double scale = sqrt(usual_runs / fewest) *
                   (measure != MEASURE_INSTRUCTIONS && are_twins ? twins_scale : 1);
    difference.ratio = ratio(difference.sides[SIDE_B].median, difference.sides[SIDE_A].median);
    difference.noise = fmax(spreads * scale, least_noise_of(runs, measure, scale));
    judge(&difference);
    return difference;
}

static void corroborate(struct difference *time, struct difference witness)
{
    if (difference_has_measured_noise(time) && witness.verdict != VERDICT_SAME &&
        log(witness.ratio) / log(time->ratio) > least_corroborated_share)
        time->noise = fmin(time->noise, fmax(witness.noise, least_noise));
    judge(time);
}

struct difference difference_in(const struct report *const runs[SIDES], enum measure measure,
                                bool are_twins)
{
    struct difference difference = difference_of(runs, measure, are_twins, plain);
    if (measure == MEASURE_INSTRUCTIONS)
        return difference;
    corroborate(&difference, difference_of(runs, measure, are_twins, in_cycles));
    if (runs[SIDE_A]->runs.at->counts_by_code == runs[SIDE_B]->runs.at->counts_by_code)
        corroborate(&difference, difference_of(runs, MEASURE_INSTRUCTIONS, are_twins, plain));
    return difference;
}

struct difference difference_in_time_per_flop(const struct report *const runs[SIDES],
                                              bool are_twins)
{
    return difference_of(runs, MEASURE_WALL, are_twins, seconds_a_flop);
}

bool difference_has_measured_noise(const struct difference *difference)
{
    return difference->sides[SIDE_A].count > 1 && difference->sides[SIDE_B].count > 1;
}

bool difference_exceeds_noise(const struct difference *difference, double b_over_a)
{
    return fmax(b_over_a, 1 / b_over_a) > 1 + difference->noise;
}
