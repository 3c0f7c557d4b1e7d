#include "compare/answer.h"
#include "compare/causes.h"
#include "compare/renderers.h"
#include "render/summary.h"
#include "render/terminal/grid.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/text.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MOST_RANKED = 6, LEAST_RANKED = 3, MOST_SPLIT = 3 };

static const double least_ranked_share = 0.01; /* of the longer run */

static double higher_rate(const struct pair *pair)
{
    return fmax(pair_mflops(pair, SIDE_A), pair_mflops(pair, SIDE_B));
}

static void add_ratio(struct grid *grid, double value)
{
    if (isfinite(value))
        grid_text(grid, "x%.*f", value < 100 ? 3 : 0, value);
    else
        grid_text(grid, "n/a");
}

static mark_set print_figures(const struct comparison *comparison, FILE *out)
{
    struct grid *grid = grid_create((const char *[]){ "WHOLE RUN", "A", "B", "B/A", NULL }, 1);
    compared_figures whole = answer_figures(comparison);
    list_each (figure, whole) {
        grid_row(grid, "%s", figure->label);
        for (enum side side = 0; side < SIDES; side++)
            grid_bounded(grid, figure->values[side], figure->values[side] < 100 ? 3 : 1,
                         figure->is_count ? pair_bound(&comparison->total, side) : BOUND_NONE);
        add_ratio(grid, figure->ratio);
    }
    free(whole.at);
    fputc('\n', out);
    return grid_print(grid, out);
}

static void add_times(struct grid *grid, const struct pair *pair)
{
    for (enum side side = 0; side < SIDES; side++)
        if (pair->is_in[side] || !pair->lack_is_zero)
            grid_seconds(grid, pair_wall_s(pair, side));
        else
            grid_text(grid, "-");
}

/* False for a pair that has no ratios, with one cell in their place. */
static bool has_ratios(struct grid *grid, const struct pair *pair)
{
    char *remark = answer_on_lack(pair);
    if (remark)
        grid_text(grid, "%s", remark);
    free(remark);
    return pair->is_in[SIDE_A] && pair->is_in[SIDE_B];
}

static void add_ranked(struct grid *grid, const struct pair *pair)
{
    double change_s = pair_change_s(pair);
    grid_row(grid, "%s", pair_label(pair));
    grid_text(grid, "%s", part_kind_names[pair->kind]);
    add_times(grid, pair);
    if (isnan(change_s))
        grid_text(grid, "n/a");
    else
        grid_text(grid, "%+.*f", fabs(change_s) < 100 ? 3 : 1, change_s);
    if (pair->kind == PART_WAIT || !has_ratios(grid, pair))
        return;
    add_ratio(grid, pair_ratios(pair).wall);
    add_ratio(grid, pair_ratios(pair).flops);
}

static double length_of(const struct pair *pair)
{
    return fmax(pair_wall_s(pair, SIDE_A), pair_wall_s(pair, SIDE_B));
}

static void print_ranking(const struct comparison *comparison, const struct render_options *options,
                          FILE *out)
{
    size_t most = rows_shown(options, comparison->ranking.count, MOST_RANKED), shown = 0;
    double least_s = options->everything || options->top
                         ? 0
                         : least_ranked_share * length_of(&comparison->total);
    struct grid *grid = NULL;
    list_each (each, comparison->ranking) {
        const struct pair *pair = *each;
        if (shown == most || length_of(pair) < least_s ||
            (fabs(pair_change_s(pair)) < least_s && shown >= LEAST_RANKED))
            continue;
        if (!shown++)
            grid = grid_create((const char *[]){ "ELAPSED TIME IN", "KIND", "A s", "B s", "B-A s",
                                                 "TIME B/A", "FLOPs B/A", NULL },
                               2);
        add_ranked(grid, pair);
    }
    if (grid)
        print_row_table(grid, options, out);
}

/* A table that splits changes in rate. */
struct section {
    const char *heading, *folded;
    double (*weight)(const struct pair *);
    size_t fewest; /* rows that say more than the whole run does */
};

static void add_split(struct grid *grid, struct rate_scale scale, const struct pair *pair)
{
    struct ratios ratios = pair_ratios(pair);
    grid_row(grid, "%s", pair_label(pair));
    add_times(grid, pair);
    for (enum side side = 0; side < SIDES; side++)
        grid_rate(grid, scale, pair_mflops(pair, side), pair_bound(pair, side));
    if (!has_ratios(grid, pair))
        return;
    add_ratio(grid, ratios.mflops);
    for (enum factor factor = 0; factor < FACTORS; factor++)
        add_ratio(grid, ratios.factors[factor]);
}

static bool is_worth_splitting(const struct pair *pair, const struct comparison *comparison)
{
    bool has_rates = pair_ratios(pair).mflops > 0;
    return pair_is_alike(pair) ? has_rates || pair->kind == PART_THREAD
                               : has_rates && comparison->runs_by_clock;
}

static struct grid *create_pair_grid(const char *heading, struct rate_scale scale)
{
    struct grid *grid = grid_create((const char *[]){ heading, "A s", "B s", NULL }, 1);
    for (enum side side = 0; side < SIDES; side++) {
        char *rate = string_format("%s %s", side_names[side], scale.unit);
        grid_column(grid, rate);
        free(rate);
    }
    grid_column(grid, "RATE B/A");
    grid_column(grid, "= CLOCK");
    grid_column(grid, "x PER CYCLE");
    grid_column(grid, "x ON CPU");
    return grid;
}

static mark_set print_splits(const struct comparison *comparison, pair_list pairs,
                             const struct section *section, const struct render_options *options,
                             FILE *out)
{
    double *weights = allocate(pairs.count, sizeof *weights), highest = NAN;
    size_t count = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        bool is_wanted = options->everything || (pairs.count >= section->fewest &&
                                                 is_worth_splitting(&pairs.at[i], comparison));
        weights[i] = is_wanted ? section->weight(&pairs.at[i]) : NAN;
        highest = is_wanted ? fmax(highest, higher_rate(&pairs.at[i])) : highest;
        count += is_wanted;
    }
    size_t shown = rows_shown(options, count, MOST_SPLIT);
    bool *is_shown = mark_largest(weights, pairs.count, shown);
    struct rate_scale scale = rate_scale_for(highest);
    struct grid *grid = shown ? create_pair_grid(section->heading, scale) : NULL;
    for (size_t i = 0; i < pairs.count; i++)
        if (is_shown[i])
            add_split(grid, scale, &pairs.at[i]);
    free(is_shown);
    free(weights);
    mark_set marks = grid ? print_row_table(grid, options, out) : 0;
    if (shown < count)
        fprintf(out, "%s folded: %zu. See --all.\n", section->folded, count - shown);
    return marks;
}

static void print_sources(const struct comparison *comparison, FILE *out)
{
    char *a = summary_of_sources(comparison->runs[SIDE_A]),
         *b = summary_of_sources(comparison->runs[SIDE_B]);
    bool differ = strcmp(a, b) != 0;
    terminal_paragraph(out, false, TONE_PLAIN, "%s%s", differ ? "A: " : "", a);
    if (differ)
        terminal_paragraph(out, false, TONE_PLAIN, "B: %s", b);
    free(a);
    free(b);
}

void render_comparison_table(const struct comparison *comparison, char *const paths[SIDES],
                             const struct render_options *options, FILE *out)
{
    static const struct section phases = { "PHASE", "Shorter phases", length_of, 2 },
                                regions = { "REGION", "Shorter regions", length_of, 1 },
                                functions = { "FUNCTION", "Shorter functions", length_of,
                                              SIZE_MAX },
                                threads = { "THREAD", "Threads that changed less",
                                            pair_size_of_change, 2 };

    for (enum side side = 0; side < SIDES; side++) {
        char *run = summary_of_run(comparison->runs[side]);
        terminal_paragraph(out, false, TONE_PLAIN, "%s: %s (%s)", side_names[side], paths[side],
                           run);
        free(run);
    }
    print_and_free(answer_of(comparison), TONE_STRONG, options, out);
    print_and_free(answer_on_noise(comparison), TONE_PLAIN, options, out);
    print_and_free(answer_on_causes(comparison), TONE_PLAIN, options, out);
    print_findings_of_level(comparison->findings, LEVEL_VERDICT, options, out);
    print_ranking(comparison, options, out);
    mark_set marks = print_figures(comparison, out);
    if (options->everything || !cause_lies_outside_arithmetic(comparison)) {
        marks |= print_splits(comparison, comparison->phases, &phases, options, out);
        marks |= print_splits(comparison, comparison->regions, &regions, options, out);
        marks |= print_splits(comparison, comparison->functions, &functions, options, out);
        marks |= print_splits(comparison, comparison->threads, &threads, options, out);
    }
    print_mark_legend(marks, out);
    fputc('\n', out);
    print_sources(comparison, out);
    print_findings_of_level(comparison->findings, LEVEL_WARNING, options, out);
    print_findings_of_level(comparison->findings, LEVEL_NOTE, options, out);
}
