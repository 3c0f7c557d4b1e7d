#include "render/grid.h"

#include "render/terminal.h"
#include "util/list.h"
#include "util/strings.h"

#include <libsmartcols.h>
#include <math.h>
#include <string.h>

enum { GAP = 2, MAX_COLUMNS = 16, NARROWEST_NAME = 12 };

struct grid {
    struct libscols_table *table;
    struct libscols_line *line;
    size_t column, columns, widths[MAX_COLUMNS];
};

struct grid *grid_create(const char *const *headings, int text_columns)
{
    struct grid *grid = allocate(1, sizeof *grid);
    grid->table = must_exist(scols_new_table());
    scols_table_set_termforce(grid->table, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid->table, "  ");
    scols_table_enable_noencoding(grid->table, 1);
    for (; headings[grid->columns] && grid->columns < MAX_COLUMNS; grid->columns++) {
        const char *heading = headings[grid->columns];
        scols_table_new_column(grid->table, heading, 0,
                               (int)grid->columns < text_columns ? 0 : SCOLS_FL_RIGHT);
        grid->widths[grid->columns] = string_columns(heading, strlen(heading));
    }
    return grid;
}

static void __attribute__((format(printf, 2, 0)))
add_cell(struct grid *grid, const char *format, va_list arguments)
{
    char *raw = string_format_list(format, arguments), *text = string_printable(raw, "");
    size_t width = string_columns(text, strlen(text));
    if (grid->column < grid->columns) {
        scols_line_set_data(grid->line, grid->column, text);
        if (width > grid->widths[grid->column])
            grid->widths[grid->column] = width;
        grid->column++;
    }
    free(raw);
    free(text);
}

void grid_row(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    grid->line = must_exist(scols_table_new_line(grid->table, NULL));
    grid->column = 0;
    va_start(arguments, format);
    add_cell(grid, format, arguments);
    va_end(arguments);
}

void grid_text(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_cell(grid, format, arguments);
    va_end(arguments);
}

void grid_figure(struct grid *grid, double value, int decimals)
{
    if (!isfinite(value))
        grid_text(grid, "n/a");
    else if (fabs(value) >= 1e13 || (decimals && value > 0 && value < pow(10, -decimals)))
        grid_text(grid, "%.2g", value);
    else
        grid_text(grid, "%.*f", decimals, value);
}

void grid_seconds(struct grid *grid, double seconds)
{
    grid_figure(grid, seconds, seconds < 100 ? 3 : 1);
}

void grid_rate(struct grid *grid, double rate)
{
    grid_figure(grid, rate, rate > 0 && rate < 100 ? 1 : 0);
}

void grid_print(struct grid *grid, FILE *out)
{
    size_t others = 0;
    char *text = NULL;
    for (size_t i = 1; i < grid->columns; i++)
        others += GAP + grid->widths[i];
    size_t room =
        others + NARROWEST_NAME < SCREEN_COLUMNS ? SCREEN_COLUMNS - others : NARROWEST_NAME;
    for (size_t i = 0; i < scols_table_get_nlines(grid->table); i++) {
        struct libscols_cell *cell = scols_line_get_cell(scols_table_get_line(grid->table, i), 0);
        const char *name = scols_cell_get_data(cell);
        scols_cell_refer_data(cell, string_fitted(name ? name : "", room));
    }
    scols_print_table_to_string(grid->table, &text);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        int length = (int)strlen(line);
        while (length && line[length - 1] == ' ')
            length--;
        if (length)
            fprintf(out, "%.*s\n", length, line);
    }
    free(text);
    scols_unref_table(grid->table);
    free(grid);
}
