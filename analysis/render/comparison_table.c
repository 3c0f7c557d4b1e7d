#include "render/comparison.h"
#include "render/finding_lines.h"
#include "render/grid.h"
#include "render/summary.h"
#include "render/terminal.h"
#include "util/strings.h"

#include <math.h>

enum { MAX_ROWS = 8 };

static void print_answer(const struct pair *pair, const struct render_options *options, FILE *out)
{
    static const char *const causes[FACTORS][2] = {
        { "a lower clock", "a higher clock" },
        { "fewer FLOPs per cycle", "more FLOPs per cycle" },
        { "less time on CPU", "more time on CPU" },
    };
    struct change change = pair_change(pair);
    char *text = string_format("In the %s, ", pair->name);

    if (!(change.mflops > 0))
        string_append(&text, "B took %.2f times as long as A; the change in MFLOPS is n/a.",
                      change.wall);
    else if (change.mflops < 1)
        string_append(&text, "B ran at %.1f%% of A's MFLOPS.", 100 * change.mflops);
    else
        string_append(&text, "B ran at %.2f times A's MFLOPS.", change.mflops);
    if (change.main_cause != FACTORS)
        string_append(&text, " The main cause is %s.",
                      causes[change.main_cause][change.mflops > 1]);
    terminal_paragraph(out, options->colour, TONE_STRONG, "%s", text);
    free(text);
}

static void add_ratio(struct grid *grid, double value)
{
    if (isfinite(value))
        grid_text(grid, "x%.*f", value < 100 ? 3 : 0, value);
    else
        grid_text(grid, "n/a");
}

static void print_split(const struct pair *pair, FILE *out)
{
    static const char *const labels[FACTORS] = { "= clock (GHz)", "x FLOPs per cycle",
                                                 "x time on CPU (CPUs busy)" };
    struct grid *grid = grid_create((const char *[]){ "FIGURE", "A", "B", "B/A", NULL }, 1);
    struct change change = pair_change(pair);

    grid_row(grid, "time (s)");
    for (enum side side = 0; side < SIDES; side++)
        grid_seconds(grid, pair_wall_s(pair, side));
    add_ratio(grid, change.wall);
    grid_row(grid, "MFLOPS");
    for (enum side side = 0; side < SIDES; side++)
        grid_rate(grid, pair_mflops(pair, side));
    add_ratio(grid, change.mflops);
    for (enum factor factor = 0; factor < FACTORS; factor++) {
        grid_row(grid, "  %s", labels[factor]);
        for (enum side side = 0; side < SIDES; side++)
            grid_figure(grid, pair_factor(pair, side, factor), 3);
        add_ratio(grid, change.factors[factor]);
    }
    fputc('\n', out);
    grid_print(grid, out);
}

static void add_pair(struct grid *grid, const struct pair *pair)
{
    struct change change = pair_change(pair);
    grid_row(grid, "%s", pair->name);
    for (enum side side = 0; side < SIDES; side++)
        grid_seconds(grid, pair_wall_s(pair, side));
    for (enum side side = 0; side < SIDES; side++)
        grid_rate(grid, pair_mflops(pair, side));
    if (!pair->is_in[SIDE_A] || !pair->is_in[SIDE_B]) {
        grid_text(grid, "only %s", side_names[pair->is_in[SIDE_A] ? SIDE_A : SIDE_B]);
        return;
    }
    add_ratio(grid, change.mflops);
    for (enum factor factor = 0; factor < FACTORS; factor++)
        add_ratio(grid, change.factors[factor]);
}

static double length_of(const struct pair *pair)
{
    return fmax(pair_wall_s(pair, SIDE_A), pair_wall_s(pair, SIDE_B));
}

/* How far its rate moved, or else its clock. */
static double movement_of(const struct pair *pair)
{
    struct change change = pair_change(pair);
    double moved = change.mflops > 0 ? change.mflops : change.factors[FACTOR_CLOCK];
    return moved > 0 ? fabs(log(moved)) : 0;
}

struct section {
    const char *heading, *folded;
    double (*weight)(const struct pair *);
};

static bool *mark_heaviest(pair_list pairs, const struct section *section)
{
    double *weights = allocate(pairs.count, sizeof *weights);
    for (size_t i = 0; i < pairs.count; i++)
        weights[i] = section->weight(&pairs.at[i]);
    bool *marks = mark_largest(weights, pairs.count, MAX_ROWS);
    free(weights);
    return marks;
}

static void print_pairs(pair_list pairs, const struct section *section,
                        const struct render_options *options, FILE *out)
{
    if (!pairs.count)
        return;
    bool folds = !options->everything && pairs.count > MAX_ROWS;
    bool *is_heavy = mark_heaviest(pairs, section);
    struct grid *grid =
        grid_create((const char *[]){ section->heading, "A s", "B s", "A MFLOPS", "B MFLOPS", "B/A",
                                      "= CLOCK", "x PER CYCLE", "x ON CPU", NULL },
                    1);
    for (size_t i = 0; i < pairs.count; i++)
        if (!folds || is_heavy[i])
            add_pair(grid, &pairs.at[i]);
    free(is_heavy);
    fputc('\n', out);
    grid_print(grid, out);
    if (folds)
        fprintf(out, "%s folded: %zu. See --all.\n", section->folded, pairs.count - MAX_ROWS);
}

void render_comparison_table(const struct comparison *comparison, char *const paths[SIDES],
                             const struct render_options *options, FILE *out)
{
    static const struct section phases = { "PHASE", "Shorter phases", length_of },
                                regions = { "REGION", "Shorter regions", length_of },
                                threads = { "THREAD", "Threads that changed less", movement_of };

    for (enum side side = 0; side < SIDES; side++) {
        char *run = summary_of_run(comparison->runs[side]);
        terminal_paragraph(out, false, TONE_PLAIN, "%s: %s (%s)", side_names[side], paths[side],
                           run);
        free(run);
    }
    print_answer(&comparison->headline, options, out);
    print_findings_of_level(comparison->findings, FINDING_VERDICT, options, out);
    print_split(&comparison->headline, out);
    print_pairs(comparison->phases, &phases, options, out);
    print_pairs(comparison->regions, &regions, options, out);
    print_pairs(comparison->threads, &threads, options, out);
    fputc('\n', out);
    for (enum side side = 0; side < SIDES; side++) {
        char *sources = summary_of_sources(comparison->runs[side]);
        terminal_paragraph(out, false, TONE_PLAIN, "%s: %s", side_names[side], sources);
        free(sources);
    }
    print_findings_of_level(comparison->findings, FINDING_WARNING, options, out);
    print_findings_of_level(comparison->findings, FINDING_NOTE, options, out);
}
