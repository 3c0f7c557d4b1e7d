/* The terminal report: the answer, the tables, the sources, then the findings. */
#include "render/finding_lines.h"
#include "render/summary.h"
#include "render/table_sections.h"
#include "render/terminal.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { SPARK_COLUMNS = 60, SHOWN_FUNCTIONS = 3, MAX_OF_ONE_CODE = 3, FUNCTION_COLUMNS = 50 };

static const double least_sampled_s = 0.2;

static void print_owned(char *text, enum tone tone, const struct render_options *options, FILE *out)
{
    terminal_paragraph(out, options->colour, tone, "%s", text);
    free(text);
}

static void print_findings(const struct report *report, const struct render_options *options,
                           bool verdicts, FILE *out)
{
    size_t hidden = 0;
    list_each (finding, report->findings) {
        size_t earlier = 0;
        if ((finding->level == FINDING_VERDICT) != verdicts)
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

static double ghz_of(const struct row *row)
{
    return tally_ghz(&row->tally);
}

static void print_sparkline(const struct report *report, const char *name,
                            double (*figure)(const struct row *), int decimals, FILE *out)
{
    static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
    enum { BINS_A_COLUMN = TRACK_BINS / SPARK_COLUMNS, TALLEST = 7 };
    double values[SPARK_COLUMNS], top = 0;

    for (size_t i = 0; i < SPARK_COLUMNS; i++) {
        struct row column = { .wall_s = report->total.wall_s / SPARK_COLUMNS };
        for (size_t j = 0; j < BINS_A_COLUMN; j++)
            tally_add(&column.tally, &report->bins[i * BINS_A_COLUMN + j], 1);
        values[i] = figure(&column);
        top = isfinite(values[i]) ? fmax(top, values[i]) : top;
    }
    if (top <= 0)
        return;
    fprintf(out, "%-8s", name);
    for (size_t i = 0; i < SPARK_COLUMNS; i++)
        fputs(values[i] >= 0 && values[i] <= top ? bars[lround(values[i] / top * TALLEST)] : " ",
              out);
    fprintf(out, "  over time, up to %.*f\n", decimals, top);
}

static void print_functions(const struct report *report, const struct render_options *options,
                            FILE *out)
{
    for (size_t i = 0; i < report->functions.count && (i < SHOWN_FUNCTIONS || options->everything);
         i++) {
        const struct hot_function *function = &report->functions.at[i];
        char *name = string_fitted(function->name, FUNCTION_COLUMNS);
        char *module = string_fitted(function->module, SCREEN_COLUMNS - FUNCTION_COLUMNS - 18);
        fprintf(out, "%-8s%3.0f%%  ", i ? "" : "Hottest", 100 * function->share);
        if (name[0] == '+')
            fprintf(out, "%s%s\n", module, name);
        else
            fprintf(out, "%s in %s\n", name, module);
        free(name);
        free(module);
    }
}

void render_table(const struct report *report, const struct render_options *options, FILE *out)
{
    print_owned(summary_of_run(report), TONE_PLAIN, options, out);
    print_findings(report, options, true, out);
    print_owned(summary_of_answer(report), TONE_STRONG, options, out);
    table_of_threads(report, options, out);
    table_of_events(report, options, out);
    table_of_phases(report, options, out);
    table_of_regions(report, options, out);
    fputc('\n', out);
    if (report->total.tally.cpu_s >= least_sampled_s && report->total.tally.samples > 0) {
        print_sparkline(report, "GHz", ghz_of, 2, out);
        print_sparkline(report, "MFLOPS", row_mflops, 0, out);
        print_functions(report, options, out);
        fputc('\n', out);
    }
    print_owned(summary_of_sources(report), TONE_PLAIN, options, out);
    print_findings(report, options, false, out);
}
