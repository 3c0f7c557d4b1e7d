#include "metrics/comparison.h"

#include "metrics/pairing.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static void note_difference(finding_list *findings, enum finding_level level, const char *code,
                            const char *what, const char *a, const char *b, const char *advice)
{
    if (a && b && *a && *b && strcmp(a, b) != 0)
        findings_add(findings, level, code, "%s: '%s' in A and '%s' in B. %s", what, a, b, advice);
}

static void note_unlike_runs(struct comparison *comparison)
{
    const struct process_report *first = report_busiest_process(comparison->runs[SIDE_A]),
                                *second = report_busiest_process(comparison->runs[SIDE_B]);
    const struct row *a = &comparison->total.rows[SIDE_A], *b = &comparison->total.rows[SIDE_B];
    finding_list *findings = &comparison->findings;

    note_difference(findings, FINDING_WARNING, "different-sources", "The FLOPs have unlike sources",
                    tally_flops_source_name(&a->tally), tally_flops_source_name(&b->tally),
                    "They do not count the same operations; repeat both with one --flops.");
    note_difference(findings, FINDING_NOTE, "different-sources", "The clocks have unlike sources",
                    tally_ghz_source_name(&a->tally), tally_ghz_source_name(&b->tally),
                    "A few percent of the change in clock may come from that.");
    note_difference(findings, FINDING_NOTE, "different-commands", "The commands differ",
                    first->command, second->command, "To compare nodes, run the same on both.");
    note_difference(findings, FINDING_NOTE, "different-cpus", "The CPUs differ", first->cpu_model,
                    second->cpu_model, "Expect other clocks and FLOPs per cycle.");
    if (!isnan(tally_flops(&a->tally) + tally_flops(&b->tally)) && !same_flop_count(a, b))
        findings_add(findings, FINDING_NOTE, "different-work",
                     "A did %.3g FLOPs and B %.3g, so compare their rates, not their times.",
                     tally_flops(&a->tally), tally_flops(&b->tally));
}

/* Of a run's notes, only the one that explains a missing rate matters here. */
static void inherit_findings(struct comparison *comparison, enum side side)
{
    list_each (finding, comparison->runs[side]->findings)
        if (finding->level != FINDING_NOTE || !strcmp(finding->code, "no-flops"))
            findings_add(&comparison->findings, finding->level, finding->code, "In %s: %s",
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
    findings_free(&comparison->findings);
}
