/* Python's functions, each with its hottest lines. */
#include "render/terminal/code_cells.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 6, LEAST_ROWS = 4 };

static const double least_python_share = 0.1, least_function_share = 0.02, least_line_share = 0.05;

/* A line with this much of its function's time is named in the function's own row. */
static const double stands_for_function = 0.8;

bool shows_python(const struct report *report)
{
    return report->stacks.python_s > least_python_share * stacks_cpu_s(&report->stacks);
}

static double share_of(const struct report *report, const struct python_figures *figures)
{
    return figures->sums.cpu_s / stacks_cpu_s(&report->stacks);
}

static void add_figures(struct grid *grid, const struct report *report, struct rate_scale scale,
                        const struct python_figures *figures)
{
    enum flops_bound bound = stack_flops_bound(&figures->sums);
    double mflops = stack_mflops(&figures->sums), flops = stack_flops(&figures->sums);
    bool are_strays = flops < STEADY_FLOPS_PER_S * figures->sums.cpu_s;
    grid_figure(grid, round(100 * share_of(report, figures)), 0);
    grid_seconds(grid, figures->interpreter_s);
    grid_seconds(grid, python_native_s(figures));
    grid_rounded(grid, are_strays ? NAN : flops / 1e9, bound);
    grid_rounded(grid, mflops / scale.mflops, bound);
}

static void add_place(struct grid *grid, const struct hot_function *function,
                      const struct python_line *line)
{
    const char *callee = line ? line->callee : NULL;
    if (function->file)
        grid_remark(grid, "%s:%d%s%s", basename(function->file),
                    line ? line->number : function->line, callee ? ": " : "", callee ? callee : "");
}

/* The least time of a line that has a row, if there is room for this many. */
static double least_line_s(const struct report *report, const struct hot_function *function,
                           size_t room, double least_share)
{
    double *seconds = allocate(function->lines.count, sizeof *seconds);
    for (size_t i = 0; i < function->lines.count; i++)
        seconds[i] = function->lines.at[i].figures.sums.cpu_s;
    sort_numbers(seconds, function->lines.count);
    double left_out_s =
        room < function->lines.count ? seconds[function->lines.count - 1 - room] : 0;
    free(seconds);
    return fmax(nextafter(left_out_s, INFINITY), least_share * stacks_cpu_s(&report->stacks));
}

/* Returns how many rows it added. */
static size_t add_function(struct grid *grid, const struct report *report, struct rate_scale scale,
                           const struct hot_function *function, size_t room, double least_share)
{
    const struct python_line *lines = function->lines.at,
                             *hottest = python_hottest_line(function->lines);
    size_t rows = 1;
    double least_s = least_line_s(report, function, room, least_share);
    bool has_one_row =
        hottest->figures.sums.cpu_s >= stands_for_function * function->python.sums.cpu_s ||
        hottest->figures.sums.cpu_s < least_s || !function->file;

    grid_row(grid, "%s", function->display_name);
    add_figures(grid, report, scale, &function->python);
    add_place(grid, function, has_one_row ? hottest : NULL);
    for (const struct python_line *line = lines;
         !has_one_row && line < lines + function->lines.count; line++) {
        if (line->figures.sums.cpu_s < least_s)
            continue;
        grid_row(grid, "line %d", line->number);
        grid_indent(grid, "  ");
        add_figures(grid, report, scale, &line->figures);
        if (line->callee)
            grid_remark(grid, "%s", line->callee);
        rows++;
    }
    return rows;
}

static bool is_shown(const struct hot_function *function, const struct render_options *options)
{
    return function->lines.count && function->share > 0 &&
           (options->everything || !function->is_given_to_callers) &&
           (options->everything || options->top || function->share >= least_function_share);
}

/* A line does not displace a function that has more time. */
static size_t room_for_lines(const struct report *report, const struct render_options *options,
                             const struct hot_function *function, size_t room)
{
    const struct hot_function *end = report->functions.at + report->functions.count;
    for (const struct hot_function *later = function + 1; later < end && room; later++)
        room -= is_shown(later, options) && later->share >= least_line_share;
    return room;
}

mark_set table_of_python(const struct report *report, const struct render_options *options,
                         FILE *out)
{
    if (!(options->everything ? report->stacks.python_s > 0 : shows_python(report)))
        return 0;
    struct rate_scale scale = code_scale_of(report);
    struct grid *grid =
        grid_create((const char *[]){ "PYTHON", "CPU%", "INTERPRETER s", "NATIVE s", NULL }, 1);
    grid_spare_column(grid, "GFLOP");
    grid_column(grid, scale.unit);
    size_t rows = 0, most = rows_shown(
                         options, SIZE_MAX,
                         report->regions.count || shows_lost_time(report) ? LEAST_ROWS : MOST_ROWS);
    list_each (function, report->functions)
        if (rows < most && is_shown(function, options))
            rows += add_function(grid, report, scale, function,
                                 room_for_lines(report, options, function, most - rows - 1),
                                 options->everything ? LEAST_LISTED_SHARE : least_line_share);
    if (rows)
        return marks_as_apportioned(print_row_table(grid, options, out));
    grid_free(grid);
    return 0;
}
