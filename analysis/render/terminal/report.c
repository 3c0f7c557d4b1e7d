/* The terminal report: the answer, the tables, the sources, then the findings. */
#include "findings/codes.h"
#include "render/rates.h"
#include "render/summary.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { SPARK_COLUMNS = 60, MAX_OF_ONE_CODE = 3 };

static const double least_sampled_s = 0.2;

/* That a run was too short to judge stands where its verdicts would. */
static bool opens_report(const struct finding *finding)
{
    return finding->level == LEVEL_VERDICT || finding_is(finding, FINDING_TOO_SHORT);
}

static void print_findings(const struct report *report, const struct render_options *options,
                           bool opening, FILE *out)
{
    size_t hidden = 0;
    list_each (finding, report->findings) {
        size_t earlier = 0;
        if (opens_report(finding) != opening)
            continue;
        for (const struct finding *other = report->findings.at; other < finding; other++)
            earlier += !strcmp(other->code, finding->code);
        if (earlier >= MAX_OF_ONE_CODE && !options->everything)
            hidden++;
        else
            print_finding(finding, options, out);
    }
    if (hidden)
        fprintf(out, "Like findings folded: %zu. See --all.\n", hidden);
}

/* The verdicts come first, unless the program has more to gain than they have. */
static void print_opening(const struct report *report, const struct render_options *options,
                          FILE *out)
{
    bool code_leads = report->causes.count && !report->causes.at->is_verdict;
    if (!code_leads)
        print_findings(report, options, true, out);
    if (report->advice)
        terminal_paragraph(out, options->colour, TONE_STRONG, "%s", report->advice);
    if (code_leads)
        print_findings(report, options, true, out);
}

static void print_later_causes(const struct report *report, FILE *out)
{
    list_each (cause, report->causes)
        if (!cause->is_verdict && !strstr(report->advice, cause->message))
            terminal_paragraph(out, false, TONE_PLAIN, "%s", cause->message);
}

static double ghz_of(const struct row *row)
{
    return tally_delivered_ghz(&row->tally);
}

/* Returns the value of the tallest bar. If that is 0, it has printed nothing. */
static double print_bars(const struct report *report, const char *name,
                         double (*figure)(const struct row *), FILE *out)
{
    static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    enum { BINS_A_COLUMN = REPORT_BINS / SPARK_COLUMNS, TALLEST = 7 };
    double values[SPARK_COLUMNS], top = 0;

    for (size_t i = 0; i < SPARK_COLUMNS; i++) {
        struct row column = { .wall_s = report->total.wall_s / SPARK_COLUMNS };
        for (size_t j = 0; j < BINS_A_COLUMN; j++)
            tally_add(&column.tally, &report->bins[i * BINS_A_COLUMN + j], 1);
        values[i] = figure(&column);
        top = isfinite(values[i]) ? fmax(top, values[i]) : top;
    }
    if (top <= 0)
        return 0;
    fprintf(out, "%-8s", name);
    for (size_t i = 0; i < SPARK_COLUMNS; i++)
        fputs(values[i] >= 0 && values[i] <= top ? bars[lround(values[i] / top * TALLEST)] : " ",
              out);
    return top;
}

static void print_sparklines(const struct report *report, FILE *out)
{
    double top = print_bars(report, "GHz", ghz_of, out);
    if (top > 0)
        fprintf(out, "  %s, up to %.2f\n",
                tally_loses_cycles(&report->total.tally) ? "effective" : "over time", top);
    if (tally_flops_are_strays(&report->efficiency.row.tally))
        return;

    struct rate_scale scale = rate_scale_of_report(report);
    bool is_whole = tally_flops_bound(&report->total.tally) == BOUND_NONE;
    top = print_bars(report, scale.unit, row_mflops, out);
    char *digits = rate_digits(scale, top);
    if (top > 0)
        fprintf(out, "  %s, up to %s\n", is_whole ? "over time" : "as counted", digits);
    free(digits);
}

void render_table(const struct report *report, const struct render_options *options, FILE *out)
{
    print_and_free(summary_of_run(report), TONE_PLAIN, options, out);
    print_and_free(summary_of_repeats(report), TONE_PLAIN, options, out);
    print_and_free(summary_of_elapsed(report, options->everything), TONE_PLAIN, options, out);
    print_opening(report, options, out);
    if (options->everything)
        print_later_causes(report, out);
    print_and_free(summary_of_answer(report), TONE_STRONG, options, out);
    print_and_free(summary_of_mpi(report), TONE_PLAIN, options, out);
    mark_set marks = table_of_threads(report, options, out);
    table_of_events(report, options, out);
    marks |= table_of_phases(report, options, out);
    marks |= table_of_regions(report, options, out);
    table_of_parallel_regions(report, options, out);
    tables_of_lost_time(report, options, out);
    bool is_sampled =
        report->total.tally.cpu_s >= least_sampled_s && report->total.tally.samples > 0;
    if (is_sampled || options->everything || options->top) {
        marks |= table_of_python(report, options, out);
        marks |= table_of_functions(report, options, out);
        marks |= table_of_libraries(report, options, out);
    }
    print_mark_legend(marks, out);
    lines_of_roofs(report, options, out);
    fputc('\n', out);
    if (is_sampled)
        print_sparklines(report, out);
    print_and_free(summary_of_sources(report), TONE_PLAIN, options, out);
    print_findings(report, options, false, out);
}
