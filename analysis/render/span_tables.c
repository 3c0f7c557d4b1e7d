/* Phases and regions: parts of the run, each with the threads that worked in it. */
#include "render/grid.h"
#include "render/table_sections.h"

#include <math.h>

enum { MAX_PHASE_ROWS = 5, MAX_REGION_ROWS = 8, MAX_THREAD_LINES = 6 };

#define FIGURE_HEADINGS "TIME s", "CPU s", "GHz", "MFLOPS", "SAMPLES", "THREADS", "SLOWEST GHz"

static bool worked(const struct report *report, const struct thread_row *row)
{
    return report->threads.at[row->thread].is_busy;
}

static size_t count_workers(const struct report *report, thread_rows rows)
{
    size_t count = 0;
    list_each (row, rows)
        count += worked(report, row);
    return count;
}

static void add_figures(struct grid *grid, const struct row *row)
{
    grid_seconds(grid, row->wall_s);
    grid_seconds(grid, row_cpu_s(row));
    grid_figure(grid, tally_ghz(&row->tally), 3);
    grid_rate(grid, row_mflops(row));
    grid_figure(grid, row->tally.samples, 0);
}

static void add_span(struct grid *grid, const struct report *report, const struct row *row,
                     thread_rows threads, bool list_threads)
{
    size_t workers = count_workers(report, threads);
    double slowest = NAN;
    list_each (thread, threads)
        if (worked(report, thread))
            slowest = fmin(slowest, tally_ghz(&thread->row.tally));
    add_figures(grid, row);
    grid_text(grid, "%zu", workers ? workers : threads.count);
    grid_figure(grid, slowest, 3);
    list_each (thread, threads) {
        if (!list_threads || workers < 2 || !worked(report, thread))
            continue;
        char *label = report_thread_label(report, thread->thread);
        grid_row(grid, "  %u %s", report->threads.at[thread->thread].tid, label);
        grid_text(grid, "%s", "");
        add_figures(grid, &thread->row);
        free(label);
    }
}

static void add_sum(struct grid *grid, const char *what, size_t count, const struct row *sum)
{
    if (!count)
        return;
    grid_row(grid, "%zu %s phase%s", count, what, count == 1 ? "" : "s");
    grid_text(grid, "%s", "");
    add_figures(grid, sum);
}

static bool *mark_longest_compute_phases(const struct report *report)
{
    double *lengths = allocate(report->phases.count, sizeof *lengths), *length = lengths;
    list_each (phase, report->phases)
        *length++ = phase->kind == PHASE_COMPUTE ? phase->row.wall_s : NAN;
    bool *marks = mark_largest(lengths, report->phases.count, MAX_PHASE_ROWS);
    free(lengths);
    return marks;
}

void table_of_phases(const struct report *report, const struct render_options *options, FILE *out)
{
    static const char *const headings[] = { "PHASE", "WINDOW s", FIGURE_HEADINGS, NULL };
    struct row folded[2] = { 0 }; /* by whether they compute */
    size_t counts[2] = { 0 }, lines = 0, number = 0;

    if (report->phases.count < 2 && !options->everything)
        return;
    struct grid *grid = grid_create(headings, 1);
    bool *is_shown = mark_longest_compute_phases(report);
    list_each (phase, report->phases)
        lines += phase->kind == PHASE_COMPUTE ? count_workers(report, phase->threads) : 0;
    list_each (phase, report->phases) {
        bool computes = phase->kind == PHASE_COMPUTE;
        number += computes;
        if (!options->everything && !is_shown[phase - report->phases.at]) {
            counts[computes]++;
            row_append(&folded[computes], &phase->row);
            continue;
        }
        if (computes)
            grid_row(grid, "compute %zu", number);
        else
            grid_row(grid, "%s", phase_kind_names[phase->kind]);
        grid_text(grid, "%.2f-%.2f", phase->window.start_s, phase->window.end_s);
        add_span(grid, report, &phase->row, phase->threads,
                 options->everything || lines <= MAX_THREAD_LINES);
    }
    free(is_shown);
    add_sum(grid, "more compute", counts[true], &folded[true]);
    add_sum(grid, "other", counts[false], &folded[false]);
    fputc('\n', out);
    grid_print(grid, out);
}

void table_of_regions(const struct report *report, const struct render_options *options, FILE *out)
{
    static const char *const headings[] = { "REGION", "CALLS", FIGURE_HEADINGS, NULL };
    size_t count = report->regions.count, lines = 0;
    size_t shown = options->everything || count < MAX_REGION_ROWS ? count : MAX_REGION_ROWS;
    if (!count)
        return;

    struct grid *grid = grid_create(headings, 1);
    for (size_t i = 0; i < shown; i++) {
        const struct region_report *region = &report->regions.at[i];
        lines += count_workers(report, region->threads);
        grid_row(grid, "%s", region->name);
        grid_figure(grid, region->calls, 0);
        add_span(grid, report, &region->row, region->threads,
                 options->everything || lines <= MAX_THREAD_LINES);
    }
    fputc('\n', out);
    grid_print(grid, out);
    if (shown < count)
        fprintf(out, "Shorter regions folded: %zu. See --all.\n", count - shown);
}
