/* A row per busy thread, or per group of them; too many fold into their spread. */
#include "render/grid.h"
#include "render/table_sections.h"
#include "render/thread_cells.h"

#include <math.h>

enum { MAX_ROWS = 24, SLOWEST_SHOWN = 3 };
enum figure { TIME, CPU_TIME, GHZ, UNHALTED, IPC, MFLOPS, VECTOR, SPIN, OTHER, BITS, FIGURES };

struct entry {
    size_t index; /* of a thread or of a group */
    double figures[FIGURES];
};

typedef LIST(struct entry) entry_list;

static struct entry entry_of(size_t index, const struct row *row)
{
    const struct tally *tally = &row->tally;
    double vector = tally_kind_share(tally, CODE_VECTOR), spin = tally_kind_share(tally, CODE_SPIN);
    return (struct entry){ index,
                           { row->wall_s, tally->cpu_s, tally_ghz(tally),
                             100 * tally_unhalted(tally), tally_ipc(tally), row_mflops(row),
                             100 * vector, 100 * spin, 100 * fabs(1 - vector - spin),
                             tally->widest_bits } };
}

static void add_figures(struct grid *grid, const double *figures)
{
    grid_seconds(grid, figures[TIME]);
    grid_seconds(grid, figures[CPU_TIME]);
    grid_figure(grid, figures[GHZ], 3);
    grid_figure(grid, figures[UNHALTED], 0);
    grid_figure(grid, figures[IPC], 2);
    grid_rate(grid, figures[MFLOPS]);
    if (isnan(figures[VECTOR]))
        grid_text(grid, "n/a");
    else
        grid_text(grid, "%.0f/%.0f/%.0f", figures[VECTOR], figures[SPIN], figures[OTHER]);
    if (figures[BITS] > 0)
        grid_figure(grid, figures[BITS], 0);
    else
        grid_text(grid, "-");
}

static void add_entry(struct grid *grid, const struct report *report, const struct entry *entry)
{
    if (report->grouping == BY_THREAD) {
        grid_thread_row(grid, report, entry->index);
        grid_text(grid, "%u", report->threads.at[entry->index].cpu);
    } else {
        grid_row(grid, "%s", report->groups.at[entry->index].name);
        grid_text(grid, "%zu", report->groups.at[entry->index].threads);
    }
    add_figures(grid, entry->figures);
}

static void add_summary(struct grid *grid, const struct report *report, const char *name,
                        const double *figures)
{
    grid_row(grid, "%s", name);
    for (int blank = report->grouping == BY_THREAD ? 2 : 1; blank; blank--)
        grid_text(grid, "%s", "");
    add_figures(grid, figures);
}

static void add_spread(struct grid *grid, const struct report *report, entry_list entries)
{
    double *values = allocate(entries.count, sizeof *values), min[FIGURES], median[FIGURES],
           max[FIGURES];
    for (int figure = 0; figure < FIGURES; figure++) {
        for (size_t i = 0; i < entries.count; i++)
            values[i] = entries.at[i].figures[figure];
        struct spread spread = spread_of(values, entries.count);
        min[figure] = spread.min;
        median[figure] = spread.median;
        max[figure] = spread.max;
    }
    add_summary(grid, report, "min", min);
    add_summary(grid, report, "median", median);
    add_summary(grid, report, "max", max);
    free(values);
}

static int slowest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    double x = fmin(a->figures[GHZ], INFINITY), y = fmin(b->figures[GHZ], INFINITY);
    return x != y ? ORDER(x, y) : ORDER(a->index, b->index);
}

static void print_folded(const struct report *report, size_t rows, bool is_cut, FILE *out)
{
    size_t idle = 0;
    double idle_s = 0;
    list_each (thread, report->threads) {
        idle += !thread->is_busy;
        idle_s += thread->is_busy ? 0 : thread->row.tally.cpu_s;
    }
    if (is_cut)
        fprintf(out, "The %d slowest of %zu %ss are named. ", SLOWEST_SHOWN, rows,
                grouping_names[report->grouping]);
    if (idle)
        fprintf(out, "Idle or wrapper threads folded: %zu (%.2f s CPU). ", idle, idle_s);
    if (is_cut || idle)
        fputs("See --all.\n", out);
}

void table_of_threads(const struct report *report, const struct render_options *options, FILE *out)
{
#define FIGURE_HEADINGS \
    "TIME s", "CPU s", "GHz", "UNHALTED%", "IPC", "MFLOPS", "VEC/SPIN/ETC%", "BITS"
    static const char *const names[GROUPINGS] = { "THREAD", "RANK", "HOST", "CORE", "SOCKET" };
    const char *by_thread[] = { names[BY_THREAD], "TID", "CPU", FIGURE_HEADINGS, NULL };
    const char *by_group[] = { names[report->grouping], "THREADS", FIGURE_HEADINGS, NULL };
    struct grid *grid = grid_create(report->grouping == BY_THREAD ? by_thread : by_group, 1);
    entry_list entries = { 0 };

    for (size_t i = 0; report->grouping == BY_THREAD && i < report->threads.count; i++)
        if (report->threads.at[i].is_busy || options->everything)
            *list_add(&entries) = entry_of(i, &report->threads.at[i].row);
    for (size_t i = 0; i < report->groups.count; i++)
        *list_add(&entries) = entry_of(i, &report->groups.at[i].row);
    bool is_cut = entries.count > MAX_ROWS && !options->everything;
    if (is_cut)
        list_sort(&entries, slowest_first);
    for (size_t i = 0; i < (is_cut ? SLOWEST_SHOWN : entries.count); i++)
        add_entry(grid, report, &entries.at[i]);
    if (is_cut || (entries.count > 1 && (report->ranks > 1 || report->hosts > 1)))
        add_spread(grid, report, entries);
    add_summary(grid, report, "total", entry_of(0, &report->total).figures);
    fputc('\n', out);
    grid_print(grid, out);
    if (!options->everything)
        print_folded(report, entries.count, is_cut, out);
    free(entries.at);
}
