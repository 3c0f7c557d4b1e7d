#include "metrics/comparison.h"

#include "metrics/efficiency.h"
#include "metrics/pairing.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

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

static void note_difference(struct report *remarks, enum finding_level level, const char *code,
                            const char *what, const char *a, const char *b, const char *advice)
{
    if (a && b && *a && *b && strcmp(a, b) != 0)
        report_add_finding(remarks, level, code, "%s: '%s' in A and '%s' in B. %s", what, a, b,
                           advice);
}

static void note_unlike_runs(struct comparison *comparison)
{
    const struct process_report *first = busiest_process(comparison->runs[SIDE_A]),
                                *second = busiest_process(comparison->runs[SIDE_B]);
    const struct row *a = &comparison->total.rows[SIDE_A], *b = &comparison->total.rows[SIDE_B];
    struct report *remarks = &comparison->remarks;

    note_difference(remarks, FINDING_WARNING, "different-sources", "The FLOPs have unlike sources",
                    tally_flops_source_name(&a->tally), tally_flops_source_name(&b->tally),
                    "They do not count the same operations; repeat both with one --flops.");
    note_difference(remarks, FINDING_NOTE, "different-sources", "The clocks have unlike sources",
                    tally_ghz_source_name(&a->tally), tally_ghz_source_name(&b->tally),
                    "A few percent of the change in clock may come from that.");
    note_difference(remarks, FINDING_NOTE, "different-commands", "The commands differ",
                    first->command, second->command, "To compare nodes, run the same on both.");
    note_difference(remarks, FINDING_NOTE, "different-cpus", "The CPUs differ", first->cpu.brand,
                    second->cpu.brand, "Expect other clocks and FLOPs per cycle.");
    if (!isnan(tally_flops(&a->tally) + tally_flops(&b->tally)) && !same_flop_count(a, b))
        report_add_finding(remarks, FINDING_NOTE, "different-work",
                           "A did %.3g FLOPs and B %.3g, so compare their rates, not their times.",
                           tally_flops(&a->tally), tally_flops(&b->tally));
}

/* Of a run's notes, only the one that explains a missing rate matters here. */
static void inherit_findings(struct comparison *comparison, enum side side)
{
    list_each (finding, comparison->runs[side]->findings)
        if (finding->level != FINDING_NOTE || !strcmp(finding->code, "no-flops"))
            report_add_finding(&comparison->remarks, finding->level, finding->code, "In %s: %s",
                               side_names[side], finding->message);
}

static struct pair pair_of(const char *name, const struct row *a, const struct row *b)
{
    return (struct pair){ string_format("%s", name), { true, true }, { *a, *b }, { NULL, NULL } };
}

void comparison_make(struct comparison *comparison, const struct report *a, const struct report *b)
{
    *comparison = (struct comparison){
        .runs = { a, b },
        .total = pair_of("whole run", &a->total, &b->total),
        .headline = a->efficiency.compute_phases && b->efficiency.compute_phases
                        ? pair_of("compute phases", &a->efficiency.row, &b->efficiency.row)
                        : pair_of("whole run", &a->total, &b->total),
    };
    comparison->phases = pair_phases(comparison->runs);
    comparison->regions = pair_regions(comparison->runs);
    comparison->threads = pair_threads(comparison->runs);
    inherit_findings(comparison, SIDE_A);
    inherit_findings(comparison, SIDE_B);
    note_unlike_runs(comparison);
}

static void free_pairs(pair_list pairs)
{
    list_each (pair, pairs)
        free(pair->name);
    free(pairs.at);
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->total.name);
    free(comparison->headline.name);
    free_pairs(comparison->phases);
    free_pairs(comparison->regions);
    free_pairs(comparison->threads);
    report_free(&comparison->remarks);
}
