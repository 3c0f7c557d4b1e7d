/* Where the time went: by function and by library, and how near the functions are to their roofs.
 */
#include "render/rates.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>

enum { MOST_FUNCTIONS = 5, LEAST_FUNCTIONS = 3, SHOWN_LIBRARIES = 3, MODULE_COLUMNS = 28 };

static const double least_shown_share = 0.02, highest_intensity = 999;

static struct grid *create_grid(const char *name, enum figure_place place, struct rate_scale scale)
{
    struct grid *grid = grid_create((const char *[]){ name, NULL }, 1);
    figures_each (figure, code_figures, place)
        (figure->is_spare ? grid_spare_column : grid_column)(
            grid, figure->unit == UNIT_MFLOPS ? scale.unit : figure->heading);
    return grid;
}

static void add_cells(struct grid *grid, enum figure_place place, struct rate_scale scale,
                      struct subject subject)
{
    figures_each (figure, code_figures, place) {
        double number = figure_number(figure, &subject);
        double size = figure->unit == UNIT_BILLIONS ? 1e9
                      : figure->unit == UNIT_MFLOPS ? scale.mflops
                                                    : 1;
        if (figure->unit == UNIT_TEXT)
            grid_figure_text(grid, figure, &subject);
        else if (figure->unit == UNIT_SHARE)
            grid_figure(grid, isnan(code_cpu_s(subject.code)) ? NAN : round(100 * number), 0);
        else if (figure->unit == UNIT_SECONDS)
            grid_seconds(grid, number);
        else if (figure->unit == UNIT_INTENSITY && number > highest_intensity)
            grid_text(grid, ">%.0f", highest_intensity);
        else
            grid_rounded(grid, number / size,
                         figure->bound ? figure->bound(subject.code) : BOUND_NONE);
    }
}

static size_t shown_functions(const struct report *report, const struct render_options *options)
{
    size_t most = report->regions.count ? LEAST_FUNCTIONS : MOST_FUNCTIONS, shown = 0;
    if (options->everything || options->top)
        return rows_shown(options, report->functions.count, most);
    while (shown < report->functions.count && shown < most &&
           report->functions.at[shown].share >= least_shown_share)
        shown++;
    return shown;
}

static struct rate_scale scale_of(const struct report *report)
{
    double highest = NAN;
    list_each (function, report->functions)
        highest = fmax(highest, code_mflops(&function->row));
    return rate_scale_for(highest);
}

static void print_places(const struct report *report, FILE *out)
{
    fputc('\n', out);
    list_each (function, report->functions) {
        if (!function->has_symbol)
            continue;
        char *line = string_format("%s in %s", function->display_name, function->module);
        if (function->file)
            string_append(&line, ", at %s:%d", function->file, function->line);
        terminal_paragraph(out, false, TONE_PLAIN, "%s", line);
        free(line);
    }
}

mark_set table_of_functions(const struct report *report, const struct render_options *options,
                            FILE *out)
{
    size_t shown = shown_functions(report, options);
    if (!shown)
        return 0;
    struct rate_scale scale = scale_of(report);
    struct grid *grid = create_grid("FUNCTION", IN_FUNCTION_TABLE, scale);
    for (size_t i = 0; i < shown; i++) {
        char *label = report_function_label(&report->functions.at[i], SIZE_MAX);
        grid_row(grid, "%s", label);
        free(label);
        add_cells(grid, IN_FUNCTION_TABLE, scale, subject_of_function(&report->functions.at[i]));
    }
    mark_set marks = print_row_table(grid, options, out);
    if (options->everything)
        print_places(report, out);
    return marks;
}

static void print_library_line(const struct report *report, FILE *out)
{
    char *text = string_format("By library:");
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
        print_library_line(report, out);
        return 0;
    }
    struct rate_scale scale = scale_of(report);
    struct grid *grid = create_grid("LIBRARY", IN_LIBRARY_TABLE, scale);
    for (size_t i = 0; i < rows_shown(options, report->libraries.count, SIZE_MAX); i++) {
        const struct library_report *library = &report->libraries.at[i];
        grid_row(grid, "%s", library->module);
        add_cells(grid, IN_LIBRARY_TABLE, scale, subject_of_library(library));
    }
    return print_row_table(grid, options, out);
}

static void print_share(const struct report *report, const struct hot_function *function, FILE *out)
{
    const struct ceiling *ceiling = &function->ceiling;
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
        if (function->ceiling.mflops > 0 && (options->everything || !printed)) {
            print_share(report, function, out);
            printed++;
        }
    if (!printed)
        fputs("Shares of the roofs are n/a: they need a function's FLOP rate, and a roof of its "
              "CPU.\n",
              out);
}
