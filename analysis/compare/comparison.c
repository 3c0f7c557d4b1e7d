#include "compare/comparison.h"

#include "compare/pairing.h"
#include "findings/codes.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static const double least_counted_share = 0.95; /* of the CPU time, to go by instructions */
static const double working_share = 0.1;        /* of the busiest thread's CPU time */

static bool lacks_processes(const struct report *run)
{
    return findings_have(run->findings, FINDING_MISSING_RANKS) ||
           findings_have(run->findings, FINDING_UNRECORDED_PROCESSES) ||
           findings_have(run->findings, FINDING_UNRECORDED_THREADS);
}

char *comparison_obstacle(const struct report *const runs[SIDES], enum measure measure)
{
    bool by_code = runs[SIDE_A]->runs.at->counts_by_code;
    for (enum side side = 0; side < SIDES && measure != MEASURE_WALL; side++) {
        if (lacks_processes(runs[side]))
            return string_format("some threads or processes of %s have no record, as its report "
                                 "explains. Use --measure wall",
                                 side_names[side]);
        list_each (run, runs[side]->runs) {
            if (measure == MEASURE_INSTRUCTIONS && run->counted_share < least_counted_share)
                return string_format(
                    "they were counted in only %.0f%% of %s's CPU time, and %.0f%% is needed. %s",
                    floor(100 * run->counted_share), side_names[side], 100 * least_counted_share,
                    run->counts_by_code
                        ? "Without hardware counters, only code with floating-point arithmetic is "
                          "counted. Try --flops code and a longer run, or use --measure cpu"
                        : "The counters were off for the rest. Use --measure cpu");
            if (measure == MEASURE_INSTRUCTIONS && run->counts_by_code != by_code)
                return string_format("one run has them from counters and another from counted "
                                     "code. Run both on one machine, or use --measure cpu");
        }
    }
    return NULL;
}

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
                    second->command, "Some of the change may come from that.");
    note_difference(findings, FINDING_DIFFERENT_CPUS, "The CPUs differ", first->cpu_model,
                    second->cpu_model, "Expect other clocks and FLOPs per cycle.");
    if (!is_partial && !are_strays && !isnan(tally_flops(&a->tally) + tally_flops(&b->tally)) &&
        !same_flop_count(a, b))
        findings_add(findings, FINDING_DIFFERENT_WORK,
                     "A did %.3g FLOPs and B %.3g, so they did not do the same work.",
                     tally_flops(&a->tally), tally_flops(&b->tally));
}

static char *ending_in_words(int status)
{
    return status == STATUS_KILLED ? string_format("killed or unfinished")
                                   : string_format("status %d", status);
}

static void note_unlike_endings(struct comparison *comparison)
{
    char *a = ending_in_words(comparison->runs[SIDE_A]->runs.at->status),
         *b = ending_in_words(comparison->runs[SIDE_B]->runs.at->status);
    note_difference(&comparison->findings, FINDING_DIFFERENT_ENDINGS, "The runs ended differently",
                    a, b, "One may have stopped short of its work.");
    free(a);
    free(b);
}

/* Of a run's notes, only the one that explains a missing rate matters here. */
static void inherit_findings(struct comparison *comparison, enum side side)
{
    list_each (finding, comparison->runs[side]->findings)
        if (finding->level != LEVEL_NOTE || finding_is(finding, FINDING_NO_FLOPS))
            findings_insert(
                &comparison->findings,
                (struct finding){
                    finding->code, finding->level,
                    .message = string_format("In %s: %s", side_names[side], finding->message) });
}

static struct pair pair_of(const char *name, const struct row *a, const struct row *b)
{
    struct pair pair = { .name = string_copy(name), .is_in = { a, b } };
    pair.rows[SIDE_A] = a ? *a : (struct row){ 0 };
    pair.rows[SIDE_B] = b ? *b : (struct row){ 0 };
    return pair;
}

static const struct row *compute_row(const struct report *run)
{
    return run->efficiency.compute_phases ? &run->efficiency.row : NULL;
}

/* Threads that follow one another count as one. */
static size_t threads_at_once(const struct report *run)
{
    double busiest_s = 0;
    size_t most = 0;
    list_each (thread, run->threads)
        busiest_s = fmax(busiest_s, thread->row.tally.cpu_s);
    for (int bin = 0; bin < REPORT_BINS; bin++) {
        double time_s = run->window.start_s + (bin + 0.5) * run->total.wall_s / REPORT_BINS;
        size_t count = 0;
        list_each (thread, run->threads)
            count += thread->is_busy && thread->row.tally.cpu_s >= working_share * busiest_s &&
                     thread->life.start_s <= time_s && time_s < thread->life.end_s;
        most = count > most ? count : most;
    }
    return most ? most : 1;
}

static int by_change(const void *a, const void *b)
{
    return largest_change_first(*(const struct pair *const *)a, *(const struct pair *const *)b);
}

static void rank(struct comparison *comparison)
{
    const pair_list lists[] = { comparison->functions, comparison->waits, comparison->regions };
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_each (pair, lists[i])
            if (!pair->only_waits)
                *list_add(&comparison->ranking) = pair;
    list_sort(&comparison->ranking, by_change);
}

void comparison_make(struct comparison *comparison, const struct report *a, const struct report *b,
                     enum measure measure)
{
    const struct report *const runs[SIDES] = { a, b };
    bool are_twins = runs_are_twins(runs);
    *comparison = (struct comparison){
        .runs = { a, b },
        .measure = measure,
        .change = difference_in(runs, measure, are_twins),
        .time_per_flop = difference_in_time_per_flop(runs, are_twins),
        .are_twins = are_twins,
        .threads_at_once = { threads_at_once(a), threads_at_once(b) },
        .total = pair_of("whole run", &a->total, &b->total),
        .compute = pair_of("compute phases", compute_row(a), compute_row(b)),
        .phases = pair_phases(runs),
        .threads = pair_threads(runs),
        .functions = pair_functions(runs, measure),
        .waits = pair_waits(runs),
        .regions = pair_regions(runs),
    };
    struct ratios whole = pair_ratios(&comparison->total);
    comparison->runs_by_clock =
        whole.flops > 0 && !ratio_is_even(whole.flops) &&
        (comparison->change.verdict == VERDICT_SAME || ratio_is_even(whole.cpu));
    rank(comparison);
    inherit_findings(comparison, SIDE_A);
    inherit_findings(comparison, SIDE_B);
    note_unlike_endings(comparison);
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
    free(comparison->compute.name);
    free(comparison->ranking.at);
    free_pairs(comparison->waits);
    free_pairs(comparison->phases);
    free_pairs(comparison->regions);
    free_pairs(comparison->functions);
    free_pairs(comparison->threads);
    findings_free(&comparison->findings);
}
