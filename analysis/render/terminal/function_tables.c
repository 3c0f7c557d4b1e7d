/* Where the time went: by function and by library, and how near the functions are to their roofs.
 */
#include "render/rates.h"
#include "render/terminal/code_cells.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>

enum { MOST_FUNCTIONS = 5, LEAST_FUNCTIONS = 3, SHOWN_LIBRARIES = 3, MODULE_COLUMNS = 28 };
enum { NEAR_LINES = 10, BESIDE_PYTHON = 2 };

static const double least_shown_share = 0.02, least_loop_share = 0.03, least_inlined_share = 0.1;
static const double least_share_beside_python = 0.2;

static void print_places(const struct report *report, size_t shown, FILE *out)
{
    fputc('\n', out);
    for (const struct hot_function *function = report->functions.at;
         function < report->functions.at + shown; function++) {
        if (!function->has_symbol)
            continue;
        char *line = string_format("%s in %s", function->display_name, function->module);
        if (function->file)
            string_append(&line, ", at %s:%d", function->file, function->line);
        terminal_paragraph(out, false, TONE_PLAIN, "%s", line);
        free(line);
    }
}

static void add_function(struct grid *grid, enum figure_place place, struct rate_scale scale,
                         const struct hot_function *function)
{
    char *label = report_function_label(function, SIZE_MAX);
    grid_row(grid, "%s", label);
    free(label);
    code_grid_cells(grid, place, scale, subject_of_function(function));
}

/* It has the first two of a function's columns. */
static void add_time(struct grid *grid, const char *label, double share, double cpu_s)
{
    grid_row(grid, "%s", label);
    grid_figure(grid, round(100 * share), 0);
    grid_seconds(grid, cpu_s);
}

static void add_library_time(struct grid *grid, const struct stacks *stacks,
                             const struct library_time *time)
{
    char *words = stacks_activity_words(time);
    add_time(grid, stacks_caller_label(stacks, time), time->share, time->cpu_s);
    grid_remark(grid, "%s", words);
    free(words);
}

/* Returns how many rows it added. */
static size_t add_inlined_times(struct grid *grid, const struct stacks *stacks, uint32_t host,
                                size_t most)
{
    size_t added = 0;
    list_each (time, stacks->inlined_times)
        if (time->host == host && time->share >= least_inlined_share && added < most) {
            add_time(grid, stacks->tree.frames.at[time->frame].label, time->share, time->cpu_s);
            grid_indent(grid, "  ");
            grid_remark(grid, "of that, inlined");
            added++;
        }
    return added;
}

/* A function's own row is enough for one loop that begins near its top, or if it has no lines. */
static bool loops_say_more(const struct report *report, const struct hot_function *function)
{
    const struct hot_loop *hottest = NULL;
    list_each (loop, report->loops) {
        if (loop->function_id != function->id || !loop->first.file ||
            loop->share < (hottest && loop->id == hottest->parent_id ? least_inlined_share
                                                                     : least_loop_share))
            continue;
        if (hottest)
            return true;
        hottest = loop;
    }
    return hottest && !hottest->is_inlined && hottest->share >= least_inlined_share &&
           abs(hottest->first.line - function->line) > NEAR_LINES;
}

/* Returns how many rows it added. */
static size_t add_loops(struct grid *grid, const struct report *report, struct rate_scale scale,
                        const struct hot_function *function, size_t most)
{
    size_t added = 0;
    list_each (loop, report->loops)
        if (loop->function_id == function->id && loop->share >= least_loop_share && added < most) {
            char *label = loop_label(loop);
            grid_row(grid, "%s", label);
            grid_indent(grid, "  loop ");
            code_grid_cells(grid, IN_FUNCTION_TABLE, scale, subject_of_loop(loop));
            free(label);
            added++;
        }
    return added;
}

/* The room for what lies within a function, which is not to displace a function that has more. */
static size_t room_within(const struct report *report, const struct hot_function *function,
                          size_t room)
{
    size_t within = 0, later = 0;
    const struct hot_function *next = function + 1,
                              *end = report->functions.at + report->functions.count;
    list_each (loop, report->loops) {
        if (loop->function_id != function->id)
            continue;
        for (; next < end && next->share > loop->share; next++)
            later++;
        within += within + later < room;
    }
    return within;
}

static bool has_own_row(const struct report *report, const struct hot_function *function,
                        bool is_asked_for)
{
    return !function->is_given_to_callers && !function->is_python &&
           (is_asked_for || !function->serves_python || !shows_python(report));
}

/* A library's functions give way to the times of their callers. Returns how many rows it added. */
static size_t add_users_code(struct grid *grid, const struct report *report, size_t most,
                             double least_share)
{
    const struct stacks *stacks = &report->stacks;
    struct rate_scale scale = code_scale_of(report);
    size_t rows = 0, next = 0, next_time = 0;
    while (rows < most) {
        while (next < report->functions.count &&
               !has_own_row(report, &report->functions.at[next], least_share <= 0))
            next++;
        while (next_time < stacks->library_times.count &&
               stacks->tree.frames.at[stacks->library_times.at[next_time].caller].is_python)
            next_time++;
        const struct hot_function *function =
            next < report->functions.count ? &report->functions.at[next] : NULL;
        const struct library_time *time =
            next_time < stacks->library_times.count ? &stacks->library_times.at[next_time] : NULL;
        if (time && time->share >= least_share && (!function || time->share > function->share)) {
            add_library_time(grid, stacks, time);
            next_time++;
        } else if (function && function->share >= least_share && code_has_work(&function->row)) {
            add_function(grid, IN_FUNCTION_TABLE, scale, function);
            rows += loops_say_more(report, function)
                        ? add_loops(grid, report, scale, function,
                                    room_within(report, function, most - rows - 1))
                        : add_inlined_times(grid, stacks, function->frame, most - rows - 1);
            next++;
        } else {
            break;
        }
        rows++;
    }
    return rows;
}

static int by_total(const void *left, const void *right)
{
    const struct hot_function *a = *(const struct hot_function *const *)left,
                              *b = *(const struct hot_function *const *)right;
    int order = ORDER(b->stacks.total.cpu_s, a->stacks.total.cpu_s);
    return order ? order : ORDER(a, b);
}

static mark_set print_totals(const struct report *report, const struct render_options *options,
                             FILE *out)
{
    struct rate_scale scale = code_scale_of(report);
    struct grid *grid = code_grid_create("WITH WHAT IT CALLS", IN_TOTALS_TABLE, scale);
    LIST(const struct hot_function *) sorted = { 0 };
    list_each (function, report->functions)
        *list_add(&sorted) = function;
    list_sort(&sorted, by_total);
    for (size_t i = 0; i < rows_shown(options, sorted.count, SIZE_MAX); i++) {
        add_function(grid, IN_TOTALS_TABLE, scale, sorted.at[i]);
        if (sorted.at[i]->is_only_inlined)
            grid_remark(grid, "inlined");
    }
    free(sorted.at);
    return marks_as_apportioned(print_row_table(grid, options, out));
}

static void print_library_times(const struct stacks *stacks, const struct render_options *options,
                                FILE *out)
{
    struct grid *grid =
        grid_create((const char *[]){ "CALLER OF A LIBRARY", "CPU%", "CPU s", NULL }, 1);
    for (size_t i = 0; i < rows_shown(options, stacks->library_times.count, SIZE_MAX); i++)
        add_library_time(grid, stacks, &stacks->library_times.at[i]);
    print_row_table(grid, options, out);
}

static mark_set print_every_function(const struct report *report,
                                     const struct render_options *options, FILE *out)
{
    struct rate_scale scale = code_scale_of(report);
    struct grid *grid = code_grid_create("FUNCTION", IN_FUNCTION_TABLE, scale);
    size_t shown = rows_shown(options, report->functions.count, SIZE_MAX);
    for (size_t i = 0; i < shown && code_has_work(&report->functions.at[i].row); i++)
        if (!report->functions.at[i].is_python)
            add_function(grid, IN_FUNCTION_TABLE, scale, &report->functions.at[i]);
    mark_set marks = print_row_table(grid, options, out);
    marks |= table_of_loops(report, options, out);
    if (report->stacks.library_times.count)
        print_library_times(&report->stacks, options, out);
    if (report->stacks.are_recorded)
        marks |= print_totals(report, options, out);
    print_places(report, shown, out);
    return marks;
}

mark_set table_of_functions(const struct report *report, const struct render_options *options,
                            FILE *out)
{
    if (options->everything)
        return report->functions.count ? print_every_function(report, options, out) : 0;
    struct grid *grid = code_grid_create("FUNCTION", IN_FUNCTION_TABLE, code_scale_of(report));
    size_t most = options->top                                       ? options->top
                  : shows_python(report)                             ? BESIDE_PYTHON
                  : report->regions.count || shows_lost_time(report) ? LEAST_FUNCTIONS
                                                                     : MOST_FUNCTIONS;
    double least_share = shows_python(report) ? least_share_beside_python : least_shown_share;
    if (add_users_code(grid, report, most, options->top ? 0 : least_share))
        return print_row_table(grid, options, out);
    grid_free(grid);
    return 0;
}

static void print_library_line(const struct report *report, FILE *out)
{
    char *text = string_format("CPU time by library:");
    for (size_t i = 0; i < report->libraries.count && i < SHOWN_LIBRARIES; i++) {
        const struct library_report *library = &report->libraries.at[i];
        char *module = string_fitted(library->module, MODULE_COLUMNS);
        if (library->share >= least_shown_share)
            string_append(&text, "%s %.0f%% %s", i ? "," : "", 100 * library->share, module);
        free(module);
    }
    fprintf(out, "%s. See --all.\n", text);
    free(text);
}

mark_set table_of_libraries(const struct report *report, const struct render_options *options,
                            FILE *out)
{
    if (!report->libraries.count || report->libraries.at->share < least_shown_share)
        return 0;
    if (!options->everything) {
        if (report->libraries.at->share < 1 - least_shown_share && !shows_python(report))
            print_library_line(report, out);
        return 0;
    }
    struct rate_scale scale = code_scale_of(report);
    struct grid *grid = code_grid_create("LIBRARY", IN_LIBRARY_TABLE, scale);
    for (size_t i = 0; i < rows_shown(options, report->libraries.count, SIZE_MAX); i++) {
        const struct library_report *library = &report->libraries.at[i];
        grid_row(grid, "%s", library->module);
        code_grid_cells(grid, IN_LIBRARY_TABLE, scale, subject_of_library(library));
    }
    return print_row_table(grid, options, out);
}

static void print_share(const struct report *report, const struct hot_function *function, FILE *out)
{
    const struct ceiling *ceiling = &function->limits.ceiling;
    double rate = report->roofline.roofs.rates[ceiling->roof] * (ceiling->is_single ? 2 : 1);
    char *name = report_function_label(function, NAME_IN_SENTENCE);

    terminal_paragraph(out, false, TONE_PLAIN, "%s reaches %s%.0f%% of its roof: %s%s, %.1f %s.",
                       name, bound_words(tally_flops_bound(&function->row.tally)),
                       100 * code_mflops(&function->row) / ceiling->mflops,
                       roof_titles[ceiling->roof], ceiling->is_single ? " in single precision" : "",
                       rate, roof_is_peak(ceiling->roof) ? "GFLOPS" : "GB/s");
    free(name);
}

void lines_of_roofs(const struct report *report, const struct render_options *options, FILE *out)
{
    size_t printed = 0;
    if (!report->roofline.host)
        return;
    list_each (function, report->functions)
        if (function->limits.ceiling.mflops > 0 &&
            printed < (options->everything ? rows_shown(options, SIZE_MAX, 1) : 1)) {
            print_share(report, function, out);
            printed++;
        }
    if (!printed)
        fputs("Shares of the roofs are n/a: they need a function's FLOP rate, and a roof of its "
              "CPU.\n",
              out);
}
