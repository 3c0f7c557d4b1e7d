#include "render/terminal/row_cells.h"

#include "util/strings.h"

#include <math.h>

static bool is_shown(const struct figure *figure, const struct report *report)
{
    if (figure->needs_thread && report->grouping != BY_THREAD)
        return false;
    if (!figure->shown_if || figure->shown_if(&report->efficiency.row))
        return true;
    list_each (thread, report->threads)
        if (thread->is_busy && figure->shown_if(&thread->row))
            return true;
    return false;
}

struct columns columns_in(enum figure_place place, const struct report *report)
{
    struct columns columns = { .rates = rate_scale_of_report(report) };
    bool is_crowded = false;
    figures_each (figure, row_figures, place) {
        if (!is_shown(figure, report) || (figure->is_spare && is_crowded))
            continue;
        is_crowded |= figure->shown_if != NULL;
        struct figure *added = list_add(&columns.figures);
        *added = *figure;
        added->heading = figure->unit == UNIT_MFLOPS ? columns.rates.unit : figure->heading;
    }
    return columns;
}

void grid_thread_row(struct grid *grid, const struct report *report, size_t thread)
{
    char *label = report_thread_label(report, thread);
    grid_row(grid, "%s", label);
    grid_text(grid, "%u", report->threads.at[thread].tid);
    free(label);
}

/* Counts the figures in the column that begins with this one. */
static size_t figures_in_column(struct columns shown, size_t first)
{
    size_t count = 1;
    while (first + count < shown.figures.count && shown.figures.at[first + count].joins_column)
        count++;
    return count;
}

void grid_figure_columns(struct grid *grid, struct columns shown)
{
    for (size_t first = 0, count; first < shown.figures.count; first += count) {
        char *heading = NULL;
        count = figures_in_column(shown, first);
        for (size_t i = 0; i < count; i++)
            string_append(&heading, "%s%s", i ? "/" : "", shown.figures.at[first + i].heading);
        grid_column(grid, heading);
        free(heading);
    }
}

double shown_number(const struct figure *figure, struct subject subject)
{
    return (figure->unit == UNIT_SHARE ? 100 : 1) * figure_number(figure, &subject);
}

static void add_number(struct grid *grid, enum figure_unit unit, double number)
{
    static const int decimals[FIGURE_UNITS] = { [UNIT_GHZ] = 3, [UNIT_RATIO] = 2 };
    if (unit == UNIT_SECONDS)
        grid_seconds(grid, number);
    else if (unit == UNIT_BITS && !(number > 0))
        grid_text(grid, "-");
    else
        grid_figure(grid, number, decimals[unit]);
}

/* Figures that share a column are parts of one whole, so all are measured or none is. */
static void add_joined_numbers(struct grid *grid, const double *numbers, size_t count)
{
    char *text = NULL;
    for (size_t i = 0; i < count; i++)
        string_append(&text, "%s%.0f", i ? "/" : "", numbers[i]);
    grid_text(grid, "%s", isnan(numbers[0]) ? "n/a" : text);
    free(text);
}

void grid_figure_text(struct grid *grid, const struct figure *figure, const struct subject *subject)
{
    char *text = figure_text(figure, subject);
    grid_text(grid, "%s", text ? text : "n/a");
    free(text);
}

/* The subject supplies the figures that are text, and may be empty. */
static void add_cells(struct grid *grid, struct columns shown, const double *numbers,
                      enum flops_bound bound, struct subject subject)
{
    for (size_t first = 0, count; first < shown.figures.count; first += count) {
        const struct figure *figure = &shown.figures.at[first];
        count = figures_in_column(shown, first);
        if (!figure_applies(figure, &subject) || (figure->unit == UNIT_TEXT && !subject.row))
            grid_text(grid, "%s", "");
        else if (count > 1)
            add_joined_numbers(grid, &numbers[first], count);
        else if (figure->unit == UNIT_TEXT)
            grid_figure_text(grid, figure, &subject);
        else if (figure->unit == UNIT_MFLOPS)
            grid_rate(grid, shown.rates, numbers[first], bound);
        else
            add_number(grid, figure->unit, numbers[first]);
    }
}

void grid_figure_cells(struct grid *grid, struct columns shown, struct subject subject)
{
    double *numbers = allocate(shown.figures.count, sizeof *numbers);
    for (size_t i = 0; i < shown.figures.count; i++)
        numbers[i] = shown_number(&shown.figures.at[i], subject);
    add_cells(grid, shown, numbers, tally_flops_bound(&subject.row->tally), subject);
    free(numbers);
}

void grid_number_cells(struct grid *grid, struct columns shown, const double *numbers,
                       enum flops_bound bound)
{
    add_cells(grid, shown, numbers, bound, (struct subject){ 0 });
}

mark_set print_row_table(struct grid *grid, const struct render_options *options, FILE *out)
{
    if (!options->everything)
        grid_drop_unmeasured(grid);
    fputc('\n', out);
    return grid_print(grid, out);
}
