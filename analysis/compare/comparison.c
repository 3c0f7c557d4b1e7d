#include "compare/comparison.h"

#include "compare/pairing.h"
#include "findings/codes.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static void note_difference(finding_list *findings, enum finding_kind kind, const char *what,
                            const char *a, const char *b, const char *advice)
{
    if (a && b && *a && *b && strcmp(a, b) != 0)
        findings_add(findings, kind, "%s: '%s' in A and '%s' in B. %s", what, a, b, advice);
}

static void note_unlike_runs(struct comparison *comparison)
{
    const struct process_report *first = report_busiest_process(comparison->runs[SIDE_A]),
                                *second = report_busiest_process(comparison->runs[SIDE_B]);
    const struct row *a = &comparison->total.rows[SIDE_A], *b = &comparison->total.rows[SIDE_B];
    finding_list *findings = &comparison->findings;
    /* With one method, counted code may still add to one run's count and not to the other's. */
    bool same_method = first->flops_mode == second->flops_mode &&
                       first->adds_code == second->adds_code &&
                       a->tally.flops_source == b->tally.flops_source;
    bool is_partial =
        pair_is_partial(&comparison->total, SIDE_A) || pair_is_partial(&comparison->total, SIDE_B);
    bool are_strays = tally_flops_are_strays(&a->tally) && tally_flops_are_strays(&b->tally);

    if (!same_method)
        note_difference(findings, FINDING_DIFFERENT_SOURCES, "The FLOPs have unlike sources",
                        tally_flops_source_name(&a->tally), tally_flops_source_name(&b->tally),
                        "They do not count the same operations; repeat both with one --flops.");
    note_difference(findings, FINDING_DIFFERENT_CLOCK_SOURCES, "The clocks have unlike sources",
                    tally_ghz_source_name(&a->tally), tally_ghz_source_name(&b->tally),
                    "A few percent of the change in clock may come from that.");
    note_difference(findings, FINDING_DIFFERENT_COMMANDS, "The commands differ", first->command,
                    second->command, "To compare nodes, run the same on both.");
    note_difference(findings, FINDING_DIFFERENT_CPUS, "The CPUs differ", first->cpu_model,
                    second->cpu_model, "Expect other clocks and FLOPs per cycle.");
    if (!is_partial && !are_strays && !isnan(tally_flops(&a->tally) + tally_flops(&b->tally)) &&
        !same_flop_count(a, b))
        findings_add(findings, FINDING_DIFFERENT_WORK,
                     "A did %.3g FLOPs and B %.3g, so compare their rates, not their times.",
                     tally_flops(&a->tally), tally_flops(&b->tally));
}

/* Of a run's notes, only the one that explains a missing rate matters here. */
static void inherit_findings(struct comparison *comparison, enum side side)
{
    list_each (finding, comparison->runs[side]->findings)
        if (finding->level != LEVEL_NOTE || finding_is(finding, FINDING_NO_FLOPS))
            findings_insert(
                &comparison->findings,
                (struct finding){ finding->code, finding->level,
                                  string_format("In %s: %s", side_names[side], finding->message) });
}

static struct pair pair_of(const char *name, const struct row *a, const struct row *b)
{
    return (struct pair){ .name = string_format("%s", name),
                          .is_in = { true, true },
                          .rows = { *a, *b } };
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
    comparison->functions = pair_functions(comparison->runs);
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
    free_pairs(comparison->functions);
    free_pairs(comparison->threads);
    findings_free(&comparison->findings);
}
