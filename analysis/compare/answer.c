#include "compare/answer.h"

#include "compare/causes.h"
#include "findings/codes.h"
#include "render/rates.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static const double least_coverage = 0.5; /* for a partial count to be scaled up */

static void append_amount(char **text, enum measure measure, double amount)
{
    if (measure == MEASURE_INSTRUCTIONS)
        string_append(text, "%.4g G", amount / 1e9);
    else
        string_append(text, "%.*f s", amount < 0.1 ? 4 : amount < 10 ? 3 : 1, amount);
}

static int ratio_decimals(double value)
{
    return value < 0.1 || fabs(value - 1) < 0.1 ? 3 : value < 10 ? 2 : 1;
}

static char *verdict_in_words(const struct comparison *comparison)
{
    static const char *const openings[MEASURES][3] = {
        { "B takes the same time as A, within the noise", "B is slower", "B is faster" },
        { "B takes the same CPU time as A, within the noise", "B takes more CPU time",
          "B takes less CPU time" },
        { "B runs the same number of instructions as A, within the noise",
          "B runs more instructions", "B runs fewer instructions" },
    };
    const struct difference *change = &comparison->change;
    char *text = string_format("%s: ", openings[comparison->measure][change->verdict]);
    append_amount(&text, comparison->measure, change->sides[SIDE_B].median);
    string_append(&text, " against ");
    append_amount(&text, comparison->measure, change->sides[SIDE_A].median);
    if (change->verdict != VERDICT_SAME)
        string_append(&text, ", or %.*f times A's %s", ratio_decimals(change->ratio), change->ratio,
                      comparison->measure == MEASURE_INSTRUCTIONS ? "count" : "time");
    string_append(&text, ".");
    return text;
}

static void append_resizing(char **text, const struct comparison *comparison)
{
    const struct report *first = comparison->runs[SIDE_A], *second = comparison->runs[SIDE_B];
    bool by_hosts = cause_in_size(comparison) == CAUSE_HOSTS;
    size_t a = by_hosts ? first->hosts : comparison->threads_at_once[SIDE_A];
    size_t b = by_hosts ? second->hosts : comparison->threads_at_once[SIDE_B];
    bool are_ranks = b == second->ranks && (a == first->ranks || a == 1);
    if (a != b)
        string_append(text, " B runs on %zu %s%s, and A on %zu.", b,
                      by_hosts    ? "host"
                      : are_ranks ? "rank"
                                  : "thread",
                      string_plural(b), a);
}

static void append_factor(char **text, const struct pair *total, enum factor factor)
{
    static const char *const words[FACTORS][3] = {
        { "a lower clock", "a higher clock", " GHz" },
        { "fewer FLOPs per cycle", "more FLOPs per cycle", "" },
        { "less time on CPU", "more time on CPU", " CPUs busy" },
    };
    double a = pair_factor(total, SIDE_A, factor), b = pair_factor(total, SIDE_B, factor);
    string_append(text, " The main cause is %s: %.2f%s against %.2f.", words[factor][b > a], b,
                  words[factor][2], a);
}

/* A partial count is scaled up by the share of the arithmetic's time that it covers. */
static double likely_flops(const struct tally *tally)
{
    if (tally_flops_are_comparable(tally))
        return tally_flops(tally);
    return tally_flops_are_strays(tally) || tally->lacks_events ||
                   !(tally_coverage(tally) >= least_coverage)
               ? NAN
               : tally_flops(tally) / tally_coverage(tally);
}

/* False if the pair's FLOPs are not known. */
static bool append_flops(char **text, const char *subject, const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    const char *about = isnan(ratios.flops) ? "about " : "";
    double flops =
        ratio(likely_flops(&pair->rows[SIDE_B].tally), likely_flops(&pair->rows[SIDE_A].tally));
    double rate = flops / ratios.wall;
    if (isnan(rate))
        return false;
    if (ratio_is_even(flops))
        string_append(text, " %s does %sthe same FLOPs, %s.", subject, about,
                      ratios.wall > 1 ? "more slowly" : "faster");
    else
        string_append(text, " %s does %s work: %s%.*f times the FLOPs, at %.*f times the rate.",
                      subject, flops > 1 ? "more" : "less", about, ratio_decimals(flops), flops,
                      ratio_decimals(rate), rate);
    return true;
}

static bool append_calls(char **text, const struct comparison *comparison,
                         const struct pair *function)
{
    list_each (region, comparison->regions) {
        const double *calls = region->calls;
        if (strcmp(region->name, function->name) != 0 || !calls[SIDE_A] || !calls[SIDE_B])
            continue;
        string_append(text, " It has %.0f calls against %.0f.", calls[SIDE_B], calls[SIDE_A]);
        return true;
    }
    return false;
}

static bool append_instructions(char **text, const struct comparison *comparison)
{
    char *obstacle = comparison_obstacle(comparison->runs, MEASURE_INSTRUCTIONS);
    bool is_known = !obstacle;
    free(obstacle);
    if (!is_known)
        return false;
    double count =
        difference_in(comparison->runs, MEASURE_INSTRUCTIONS, comparison->are_twins).ratio;
    if (ratio_is_even(count))
        string_append(text, " B runs as many instructions, %s.",
                      comparison->change.ratio > 1 ? "more slowly" : "faster");
    else
        string_append(text, " B does %s work: %.*f times the instructions.",
                      count > 1 ? "more" : "less", ratio_decimals(count), count);
    return true;
}

/* Whether B did less work or did it faster, by the nearest evidence that there is. */
static void append_work(char **text, const struct comparison *comparison, const struct pair *leader)
{
    if (leader && pair_only_in(leader))
        string_append(text, " Only %s runs it.", pair_only_in(leader));
    bool is_in_both = leader && leader->is_in[SIDE_A] && leader->is_in[SIDE_B];
    bool is_said =
        (is_in_both &&
         (append_flops(text, "It", leader) || append_calls(text, comparison, leader))) ||
        (!cause_lies_outside_arithmetic(comparison) && append_flops(text, "B", &comparison->total));
    if (!is_said && !append_instructions(text, comparison) && is_in_both)
        string_append(text,
                      " Nothing counted its work, so whether that or its speed changed is "
                      "n/a%s.",
                      leader->display_name && !leader->is_python ? "; -s would count its calls"
                                                                 : "");
}

static void append_leader(char **text, const struct comparison *comparison,
                          const struct pair *leader)
{
    char *name = display_name_fitted(pair_label(leader), NAME_IN_SENTENCE);
    string_append(text, " The largest %s is in %s", comparison->change.ratio > 1 ? "loss" : "gain",
                  name);
    if (comparison->measure == MEASURE_WALL) {
        string_append(text, ": ");
        append_amount(text, MEASURE_WALL, fabs(pair_change_s(leader)));
    }
    string_append(text, ".");
    free(name);
}

static void append_causes(char **text, const struct comparison *comparison)
{
    enum factor factor = cause_in_time(comparison);
    bool is_resized = factor == FACTOR_ON_CPU && cause_in_size(comparison) != CAUSE_NONE;
    const struct pair *leader =
        factor == FACTOR_CLOCK || is_resized ? NULL : cause_in_code(comparison);
    bool waits = leader && leader->kind == PART_WAIT;

    if (factor != FACTOR_PER_CYCLE && !is_resized && !waits)
        append_factor(text, &comparison->total, factor);
    if (leader)
        append_leader(text, comparison, leader);
    else if (cause_lies_outside_arithmetic(comparison))
        string_append(text, " The change is spread over functions that do no arithmetic.");
    if (comparison->measure != MEASURE_INSTRUCTIONS && !waits)
        append_work(text, comparison, leader);
    if (leader && !waits && comparison->are_twins)
        string_append(text, " The build and the command are A's, so look to the machine, the input "
                            "or the environment.");
}

/* For a benchmark that runs by the clock, and so gets more or less work done. */
static void append_work_done(char **text, const struct comparison *comparison)
{
    const struct pair *total = &comparison->total;
    bool is_same = comparison->change.verdict == VERDICT_SAME;
    const struct pair *leader = is_same ? NULL : cause_in_code(comparison);
    enum cause cause = cause_in_rate(comparison, total);
    double flops = pair_ratios(total).flops;

    if (leader && leader->kind == PART_WAIT)
        append_leader(text, comparison, leader);
    string_append(text, " In the same %stime it does %.*f times the FLOPs.", is_same ? "" : "CPU ",
                  ratio_decimals(flops), flops);
    if (cause <= CAUSE_ON_CPU)
        append_factor(text, total, (enum factor)cause);
}

char *answer_of(const struct comparison *comparison)
{
    char *text = verdict_in_words(comparison);

    append_resizing(&text, comparison);
    if (comparison->measure == MEASURE_WALL && comparison->time_per_flop.verdict != VERDICT_SAME &&
        comparison->runs_by_clock)
        append_work_done(&text, comparison);
    else if (comparison->change.verdict != VERDICT_SAME)
        append_causes(&text, comparison);
    return text;
}

char *answer_on_noise(const struct comparison *comparison)
{
    const struct difference *change = &comparison->change;
    double percent = 100 * change->noise;
    char *text = NULL;
    if (comparison->measure == MEASURE_INSTRUCTIONS)
        string_append(&text, "Instructions are from %s. ",
                      comparison->runs[SIDE_A]->runs.at->counts_by_code ? "counted code"
                                                                        : "counters");
    if (!difference_has_measured_noise(change)) {
        string_append(&text,
                      "The noise of a single run cannot be known, and is taken to be %.*f%%. "
                      "Measure it with 'tacho run --repeat 5'.",
                      percent < 5, percent);
        return text;
    }
    string_append(&text, "The noise is %.*f%%", percent < 5, percent);
    for (enum side side = 0; side < SIDES; side++) {
        string_append(&text, "%s %s's %zu runs range from ", side ? ", and" : ":", side_names[side],
                      change->sides[side].count);
        append_amount(&text, comparison->measure, change->sides[side].min);
        string_append(&text, " to ");
        append_amount(&text, comparison->measure, change->sides[side].max);
    }
    string_append(&text, ". The tables are of each side's middle run.");
    return text;
}

char *answer_on_causes(const struct comparison *comparison)
{
    char *text = NULL;
    if (!causes_first_in_code(comparison->runs[SIDE_A]->causes) &&
        !causes_first_in_code(comparison->runs[SIDE_B]->causes))
        return NULL;
    for (enum side side = 0; side < SIDES; side++) {
        const struct ranked_cause *cause = causes_first_in_code(comparison->runs[side]->causes);
        char *label = cause ? cause_label(cause) : string_copy("none found");
        string_append(&text, "%s in %s: %s", side ? ";" : "First cause", side_names[side], label);
        if (cause && !isnan(cause->saving))
            string_append(&text, ", %.0f%% to save", 100 * cause->saving);
        free(label);
    }
    string_append(&text, ".");
    return text;
}

char *answer_on_lack(const struct pair *pair)
{
    if (pair_only_in(pair))
        return string_format("%sonly %s", pair->kind == PART_REGION ? "timed in " : "",
                             pair_only_in(pair));
    return pair->is_in[SIDE_A] && pair->is_in[SIDE_B] ? NULL : string_format("unpaired");
}

static void add_figure(compared_figures *figures, struct compared_figure figure)
{
    if (!isnan(figure.values[SIDE_A]) || !isnan(figure.values[SIDE_B]))
        *list_add(figures) = figure;
}

static struct compared_figure plain_figure(const char *label, double a, double b)
{
    return (struct compared_figure){ label, { a, b }, ratio(b, a), false };
}

static void add_flops(compared_figures *figures, const struct pair *total)
{
    const struct tally *a = &total->rows[SIDE_A].tally, *b = &total->rows[SIDE_B].tally;
    double rates[SIDES] = { pair_mflops(total, SIDE_A), pair_mflops(total, SIDE_B) };
    struct rate_scale scale = rate_scale_for(fmax(rates[SIDE_A], rates[SIDE_B]));
    struct ratios ratios = pair_ratios(total);
    if (tally_flops_are_strays(a) && tally_flops_are_strays(b))
        return;
    add_figure(figures, (struct compared_figure){ "work (GFLOP)",
                                                  { tally_flops(a) / 1e9, tally_flops(b) / 1e9 },
                                                  ratios.flops,
                                                  true });
    add_figure(figures, (struct compared_figure){
                            scale.unit,
                            { rates[SIDE_A] / scale.mflops, rates[SIDE_B] / scale.mflops },
                            ratios.mflops,
                            true });
}

compared_figures answer_figures(const struct comparison *comparison)
{
    static const char *const labels[][FACTORS] = {
        { "clock (GHz)", NULL, "CPUs busy" },
        { "  = clock (GHz)", "  x FLOPs per cycle", "  x time on CPU (CPUs busy)" },
        { "effective clock (GHz)", NULL, "CPUs busy" },
        { "  = effective clock (GHz)", "  x FLOPs per cycle", "  x time on CPU (CPUs busy)" },
    };
    const struct pair *total = &comparison->total;
    const struct row *a = &total->rows[SIDE_A], *b = &total->rows[SIDE_B];
    bool is_split = pair_is_alike(total) && !isnan(pair_ratios(total).mflops) &&
                    !cause_lies_outside_arithmetic(comparison);
    compared_figures figures = { 0 };

    add_figure(&figures, plain_figure("time (s)", a->wall_s, b->wall_s));
    add_figure(&figures, plain_figure("CPU time (s)", a->tally.cpu_s, b->tally.cpu_s));
    add_flops(&figures, total);
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        const char *label = labels[2 * pair_loses_cycles(total) + is_split][factor];
        if (label)
            add_figure(&figures, plain_figure(label, pair_factor(total, SIDE_A, factor),
                                              pair_factor(total, SIDE_B, factor)));
    }
    return figures;
}

char *answer_at_gate(const struct comparison *comparison, double limit, bool *fails)
{
    const struct difference *change = &comparison->change;
    const char *what = comparison->measure == MEASURE_INSTRUCTIONS ? "instructions" : "time";
    bool ends_badly = findings_have(comparison->findings, FINDING_DIFFERENT_ENDINGS) ||
                      findings_have(comparison->findings, FINDING_FAILED_REPEAT) ||
                      comparison->runs[SIDE_B]->runs.at->status == STATUS_KILLED;
    bool is_over = change->ratio > 1 + limit;

    *fails = ends_badly || (is_over && change->verdict == VERDICT_MORE);
    if (ends_badly)
        return string_format("the gate fails: a run was cut short, or ended unlike the others");
    if (*fails)
        return string_format("the gate fails: B takes %.1f%% more %s than A, and the limit is %g%%",
                             100 * (change->ratio - 1), what, 100 * limit);
    if (change->noise > limit && change->verdict != VERDICT_LESS)
        return string_format("the gate passes, but could miss %g%%: the noise is %.1f%%. Use more "
                             "runs, with --repeat",
                             100 * limit, 100 * change->noise);
    return NULL;
}
