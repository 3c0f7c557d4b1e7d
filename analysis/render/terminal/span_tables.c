/* Phases and regions: parts of the run, each with the threads that worked in it. */
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"

#include <math.h>
#include <string.h>

enum { MAX_PHASE_ROWS = 5, MAX_REGION_ROWS = 8, MAX_THREAD_LINES = 6 };

static struct grid *create_grid(const char *name, const char *detail, struct columns columns)
{
    struct grid *grid = grid_create((const char *[]){ name, detail, NULL }, 1);
    grid_figure_columns(grid, columns);
    grid_column(grid, "THREADS");
    grid_column(grid, "SLOWEST GHz");
    return grid;
}

static bool worked(const struct report *report, const struct thread_row *row)
{
    return report->threads.at[row->thread].is_busy;
}

/* The threads that ran in a phase or a region. */
struct team {
    size_t threads, workers;
    double slowest_ghz; /* of the workers */
};

static void team_add(struct team *team, const struct report *report, const struct thread_row *row)
{
    team->threads++;
    if (!worked(report, row))
        return;
    team->workers++;
    team->slowest_ghz = fmin(team->slowest_ghz, tally_delivered_ghz(&row->row.tally));
}

static struct team team_of_region(const struct report *report, const struct region_report *region)
{
    struct team team = { .slowest_ghz = NAN };
    list_each (row, region->threads)
        team_add(&team, report, row);
    return team;
}

static struct team team_of_phase(const struct report *report, const struct phase_report *phase)
{
    struct team team = { .slowest_ghz = NAN };
    for (size_t i = 0; i < phase->members.count; i++) {
        struct thread_row row = report_phase_thread(report, phase, i);
        team_add(&team, report, &row);
    }
    return team;
}

static void add_span(struct grid *grid, struct columns columns, const struct row *row,
                     struct team team)
{
    grid_figure_cells(grid, columns, (struct subject){ .row = row });
    grid_text(grid, "%zu", team.workers ? team.workers : team.threads);
    grid_figure(grid, team.slowest_ghz, 3);
}

/* Under a region, a thread's time is that of its own calls. Its rate stays a part of the region's.
 */
static void add_inside_cells(struct grid *grid, struct columns columns,
                             const struct thread_row *thread)
{
    double *numbers = allocate(columns.figures.count, sizeof *numbers), *number = numbers;
    list_each (figure, columns.figures)
        *number++ = strcmp(figure->key, "wall_s")
                        ? shown_number(figure, (struct subject){ .row = &thread->row })
                        : thread->inside_s;
    grid_number_cells(grid, columns, numbers, tally_flops_bound(&thread->row.tally));
    free(numbers);
}

static void add_threads(struct grid *grid, struct columns columns, const struct report *report,
                        thread_rows threads, bool of_region)
{
    list_each (thread, threads) {
        if (!worked(report, thread))
            continue;
        char *label = report_thread_label(report, thread->thread);
        grid_row(grid, "  %u %s", report->threads.at[thread->thread].tid, label);
        grid_text(grid, "%s", of_region && thread->inside_s <= 0 ? "helps" : "");
        if (of_region)
            add_inside_cells(grid, columns, thread);
        else
            grid_figure_cells(grid, columns, (struct subject){ .row = &thread->row });
        free(label);
    }
}

static void add_sum(struct grid *grid, struct columns columns, const char *what, size_t count,
                    const struct row *sum)
{
    if (!count)
        return;
    grid_row(grid, "%zu %s phase%s", count, what, count == 1 ? "" : "s");
    grid_text(grid, "%s", "");
    grid_figure_cells(grid, columns, (struct subject){ .row = sum });
}

static bool *mark_longest_compute_phases(const struct report *report, size_t most)
{
    double *lengths = allocate(report->phases.count, sizeof *lengths), *length = lengths;
    list_each (phase, report->phases)
        *length++ = phase->kind == PHASE_COMPUTE ? phase->row.wall_s : NAN;
    bool *marks = mark_largest(lengths, report->phases.count, most);
    free(lengths);
    return marks;
}

mark_set table_of_phases(const struct report *report, const struct render_options *options,
                         FILE *out)
{
    struct row folded[2] = { 0 }; /* by whether they compute */
    size_t counts[2] = { 0 }, lines = 0, number = 0;

    if (report->phases.count < 2 && !options->everything)
        return 0;
    struct columns columns = columns_in(IN_SPAN_TABLES, report);
    struct grid *grid = create_grid("PHASE", "WINDOW s", columns);
    bool *is_shown = mark_longest_compute_phases(
        report, rows_shown(options, report->phases.count, MAX_PHASE_ROWS));
    list_each (phase, report->phases)
        list_each (member, phase->members)
            lines += phase->kind == PHASE_COMPUTE && report->threads.at[member->thread].is_busy;
    list_each (phase, report->phases) {
        bool computes = phase->kind == PHASE_COMPUTE;
        number += computes;
        if ((!options->everything || options->top) && !is_shown[phase - report->phases.at]) {
            counts[computes]++;
            row_append(&folded[computes], &phase->row);
            continue;
        }
        if (computes)
            grid_row(grid, "compute %zu", number);
        else
            grid_row(grid, "%s", phase_kind_names[phase->kind]);
        grid_text(grid, "%.2f-%.2f", phase->window.start_s, phase->window.end_s);
        struct team team = team_of_phase(report, phase);
        add_span(grid, columns, &phase->row, team);
        if (team.workers < 2 || (!options->everything && lines > MAX_THREAD_LINES))
            continue;
        thread_rows threads = report_phase_threads(report, phase);
        add_threads(grid, columns, report, threads, false);
        free(threads.at);
    }
    free(is_shown);
    add_sum(grid, columns, "more compute", counts[true], &folded[true]);
    add_sum(grid, columns, "other", counts[false], &folded[false]);
    mark_set marks = print_row_table(grid, options, out);
    free(columns.figures.at);
    return marks;
}

mark_set table_of_regions(const struct report *report, const struct render_options *options,
                          FILE *out)
{
    size_t count = report->regions.count, lines = 0;
    size_t shown = rows_shown(options, count, MAX_REGION_ROWS);
    if (!count)
        return 0;

    struct columns columns = columns_in(IN_SPAN_TABLES, report);
    struct grid *grid = create_grid("REGION", "CALLS", columns);
    for (size_t i = 0; i < shown; i++) {
        const struct region_report *region = &report->regions.at[i];
        struct team team = team_of_region(report, region);
        lines += team.workers;
        grid_row(grid, "%s", region->display_name);
        grid_figure(grid, region->calls, 0);
        add_span(grid, columns, &region->row, team);
        if (region->row.tally.asleep_s > fmax(region->row.wall_s, region->row.tally.cpu_s) / 10)
            grid_remark(grid, "asleep %.3f s", region->row.tally.asleep_s);
        if (team.workers > 1 && (options->everything || lines <= MAX_THREAD_LINES))
            add_threads(grid, columns, report, region->threads, true);
    }
    mark_set marks = print_row_table(grid, options, out);
    free(columns.figures.at);
    if (shown < count)
        fprintf(out, "Shorter regions folded: %zu. See --all.\n", count - shown);
    return marks;
}
