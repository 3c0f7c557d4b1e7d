/* A row per busy thread, or per group of them; too many fold into their spread. */
#include "render/terminal/grid.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"

#include <math.h>

enum { MAX_ROWS = 24, SLOWEST_SHOWN = 3 };

struct entry {
    size_t index; /* It is that of a thread or of a group. */
    struct subject of;
};

typedef LIST(struct entry) entry_list;

static void add_entry(struct grid *grid, const struct report *report, struct columns shown,
                      const struct entry *entry)
{
    if (report->grouping == BY_THREAD) {
        grid_thread_row(grid, report, entry->index);
    } else {
        grid_row(grid, "%s", report->groups.at[entry->index].name);
        grid_text(grid, "%zu", report->groups.at[entry->index].threads);
    }
    grid_figure_cells(grid, shown, entry->of);
}

static void begin_summary_row(struct grid *grid, const char *name)
{
    grid_row(grid, "%s", name);
    grid_text(grid, "%s", "");
}

/* One partial count is enough to make the least, the median and the greatest rate uncertain. */
static enum flops_bound bound_of_spread(entry_list entries)
{
    list_each (entry, entries)
        if (tally_flops_bound(&entry->of.row->tally) != BOUND_NONE)
            return tally_flops_bound(&entry->of.row->tally);
    return BOUND_NONE;
}

static void add_spread(struct grid *grid, struct columns shown, entry_list entries)
{
    double *values = allocate(entries.count, sizeof *values);
    double *min = allocate(3 * shown.figures.count, sizeof *min);
    double *median = min + shown.figures.count, *max = median + shown.figures.count;
    for (size_t figure = 0; figure < shown.figures.count; figure++) {
        for (size_t i = 0; i < entries.count; i++)
            values[i] = shown_number(&shown.figures.at[figure], entries.at[i].of);
        struct spread spread = spread_of(values, entries.count);
        min[figure] = spread.min;
        median[figure] = spread.median;
        max[figure] = spread.max;
    }
    enum flops_bound bound = bound_of_spread(entries);
    begin_summary_row(grid, "min");
    grid_number_cells(grid, shown, min, bound);
    begin_summary_row(grid, "median");
    grid_number_cells(grid, shown, median, bound);
    begin_summary_row(grid, "max");
    grid_number_cells(grid, shown, max, bound);
    free(min);
    free(values);
}

static int slowest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    double x = fmin(tally_delivered_ghz(&a->of.row->tally), INFINITY);
    double y = fmin(tally_delivered_ghz(&b->of.row->tally), INFINITY);
    return x != y ? ORDER(x, y) : ORDER(a->index, b->index);
}

static void print_folded(const struct report *report, size_t rows, size_t named, FILE *out)
{
    size_t idle = 0;
    bool is_cut = named < rows;
    double idle_s = 0;
    list_each (thread, report->threads) {
        idle += !thread->is_busy;
        idle_s += thread->is_busy ? 0 : thread->row.tally.cpu_s;
    }
    if (is_cut)
        fprintf(out, "The %zu slowest of %zu %ss are named. ", named, rows,
                grouping_names[report->grouping]);
    if (idle)
        fprintf(out, "Idle or wrapper threads folded: %zu (%.2f s CPU). ", idle, idle_s);
    if (is_cut || idle)
        fputs("See --all.\n", out);
}

mark_set table_of_threads(const struct report *report, const struct render_options *options,
                          FILE *out)
{
    static const char *const names[GROUPINGS] = { "THREAD", "RANK", "HOST", "CORE", "SOCKET" };
    const char *by_thread[] = { names[BY_THREAD], "TID", NULL };
    const char *by_group[] = { names[report->grouping], "THREADS", NULL };
    struct grid *grid = grid_create(report->grouping == BY_THREAD ? by_thread : by_group, 1);
    struct columns shown = columns_in(IN_THREAD_TABLE, report);
    entry_list entries = { 0 };

    grid_figure_columns(grid, shown);
    for (size_t i = 0; report->grouping == BY_THREAD && i < report->threads.count; i++)
        if (report->threads.at[i].is_busy || options->everything)
            *list_add(&entries) = (struct entry){ i, subject_of_thread(&report->threads.at[i]) };
    for (size_t i = 0; i < report->groups.count; i++)
        *list_add(&entries) = (struct entry){ i, { .row = &report->groups.at[i].row } };
    size_t named =
        rows_shown(options, entries.count, entries.count > MAX_ROWS ? SLOWEST_SHOWN : MAX_ROWS);
    bool is_cut = named < entries.count;
    if (is_cut)
        list_sort(&entries, slowest_first);
    for (size_t i = 0; i < named; i++)
        add_entry(grid, report, shown, &entries.at[i]);
    if (is_cut || (entries.count > 1 && (report->ranks > 1 || report->hosts > 1)))
        add_spread(grid, shown, entries);
    begin_summary_row(grid, "total");
    grid_figure_cells(grid, shown, (struct subject){ .row = &report->total });
    mark_set marks = print_row_table(grid, options, out);
    if (!options->everything)
        print_folded(report, entries.count, named, out);
    free(entries.at);
    free(shown.figures.at);
    return marks;
}
