#include "render/terminal/grid.h"

#include "render/terminal/text.h"
#include "symbols/display_name.h"
#include "util/list.h"
#include "util/strings.h"

#include <libsmartcols.h>
#include <math.h>
#include <string.h>

enum { GAP = 2, NARROWEST_NAME = 12, USEFUL_NAME = 26 };

struct row_margins {
    char *indent, *remark; /* either may be NULL */
    size_t cells;          /* before the remark */
};

struct grid {
    LIST(struct row_margins) margins;
    struct libscols_table *table;
    struct libscols_line *line;
    size_t column;       /* The next cell goes here. */
    LIST(size_t) widths; /* 0 for a hidden column */
    LIST(size_t) spare;  /* the columns that a narrow terminal does without */
    mark_set marks;
};

static size_t columns_of(const char *text)
{
    return text ? string_columns(text, strlen(text)) : 0;
}

static void add_column(struct grid *grid, const char *heading, int flags)
{
    char *text = string_printable(heading, "");
    scols_table_new_column(grid->table, text, 0, flags);
    *list_add(&grid->widths) = columns_of(text);
    free(text);
}

void grid_column(struct grid *grid, const char *heading)
{
    add_column(grid, heading, SCOLS_FL_RIGHT);
}

void grid_spare_column(struct grid *grid, const char *heading)
{
    *list_add(&grid->spare) = grid->widths.count;
    grid_column(grid, heading);
}

struct grid *grid_create(const char *const *headings, int text_columns)
{
    struct grid *grid = allocate(1, sizeof *grid);
    grid->table = must_exist(scols_new_table());
    scols_table_set_termforce(grid->table, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid->table, "  ");
    scols_table_enable_noencoding(grid->table, 1);
    for (int i = 0; headings[i]; i++)
        add_column(grid, headings[i], i < text_columns ? 0 : SCOLS_FL_RIGHT);
    return grid;
}

static void __attribute__((format(printf, 2, 0)))
add_cell(struct grid *grid, const char *format, va_list arguments)
{
    char *raw = string_format_list(format, arguments), *text = string_printable(raw, "");
    size_t width = columns_of(text);
    if (grid->column < grid->widths.count) {
        scols_line_set_data(grid->line, grid->column, text);
        if (width > grid->widths.at[grid->column])
            grid->widths.at[grid->column] = width;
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
    (void)list_add(&grid->margins);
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

void grid_indent(struct grid *grid, const char *indent)
{
    size_t width =
        columns_of(indent) + columns_of(scols_cell_get_data(scols_line_get_cell(grid->line, 0)));
    grid->margins.at[grid->margins.count - 1].indent = string_copy(indent);
    grid->widths.at[0] = width > grid->widths.at[0] ? width : grid->widths.at[0];
}

void grid_remark(struct grid *grid, const char *format, ...)
{
    struct row_margins *margins = &grid->margins.at[grid->margins.count - 1];
    va_list arguments;
    va_start(arguments, format);
    margins->remark = string_format_list(format, arguments);
    margins->cells = grid->column;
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

void grid_rate(struct grid *grid, struct rate_scale scale, double mflops, enum flops_bound bound)
{
    char *text = rate_cell(scale, mflops, bound);
    grid_text(grid, "%s", text);
    grid->marks |= isfinite(mflops) ? 1U << bound : 0;
    free(text);
}

void grid_bounded(struct grid *grid, double value, int decimals, enum flops_bound bound)
{
    if (!isfinite(value) || bound == BOUND_NONE) {
        grid_figure(grid, value, decimals);
        return;
    }
    grid_text(grid, "%s%.*f", bound_mark(bound), decimals, value);
    grid->marks |= 1U << bound;
}

void grid_rounded(struct grid *grid, double value, enum flops_bound bound)
{
    if (value < 0.01 && bound != BOUND_LOWER)
        grid_text(grid, "<0.01");
    else
        grid_bounded(grid, value, value < 0.01 ? 4 : value < 10 ? 2 : value < 100, bound);
}

static bool is_unmeasured(const struct grid *grid, size_t column)
{
    for (size_t i = 0; i < scols_table_get_nlines(grid->table); i++) {
        const char *text =
            scols_cell_get_data(scols_line_get_cell(scols_table_get_line(grid->table, i), column));
        if (text && *text && strcmp(text, "n/a") != 0 && strcmp(text, "-") != 0)
            return false;
    }
    return true;
}

static void hide(struct grid *grid, size_t column)
{
    scols_column_set_flags(scols_table_get_column(grid->table, column), SCOLS_FL_HIDDEN);
    grid->widths.at[column] = 0;
}

void grid_drop_unmeasured(struct grid *grid)
{
    for (size_t i = 1; i < grid->widths.count; i++)
        if (is_unmeasured(grid, i))
            hide(grid, i);
}

static struct libscols_cell *name_cell(const struct grid *grid, size_t row)
{
    return scols_line_get_cell(scols_table_get_line(grid->table, row), 0);
}

/* Any name may be a function's, which has better parts to give up than its end. */
static void fit_names(struct grid *grid, size_t columns)
{
    size_t count = scols_table_get_nlines(grid->table);
    const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        const char *name = scols_cell_get_data(name_cell(grid, i));
        names[i] = name ? name : "";
    }
    char **fitted = display_names_fitted(names, count, columns);
    for (size_t i = 0; i < count; i++) {
        const char *indent = grid->margins.at[i].indent;
        if (indent) {
            size_t taken = columns_of(indent);
            char *name = display_name_fitted(
                names[i], taken + NARROWEST_NAME < columns ? columns - taken : NARROWEST_NAME);
            free(fitted[i]);
            fitted[i] = string_format("%s%s", indent, name);
            free(name);
        }
        scols_cell_refer_data(name_cell(grid, i), fitted[i]);
    }
    free(fitted);
    free(names);
}

static size_t width_after_name(const struct grid *grid, size_t cells)
{
    size_t width = 0;
    for (size_t i = 1; i < cells; i++)
        width += grid->widths.at[i] ? GAP + grid->widths.at[i] : 0;
    return width;
}

static size_t room_left(const struct grid *grid, size_t columns)
{
    size_t taken = width_after_name(grid, grid->widths.count);
    list_each (margins, grid->margins) {
        size_t remark = columns_of(margins->remark);
        size_t width = width_after_name(grid, margins->cells) + GAP +
                       (remark < USEFUL_NAME ? remark : USEFUL_NAME);
        taken = remark && width > taken ? width : taken;
    }
    return taken < columns ? columns - taken : 0;
}

/* Where even the spare columns do not make room, lines that wrap are better than useless names. */
static size_t make_room_for_names(struct grid *grid, size_t columns)
{
    size_t wanted = grid->widths.at[0] < USEFUL_NAME ? grid->widths.at[0] : USEFUL_NAME;
    list_each (column, grid->spare)
        if (columns < SCREEN_COLUMNS && room_left(grid, columns) < wanted)
            hide(grid, *column);
    size_t room = room_left(grid, columns);
    if (room < wanted && columns < SCREEN_COLUMNS)
        room = room_left(grid, SCREEN_COLUMNS);
    return room > NARROWEST_NAME ? room : NARROWEST_NAME;
}

void grid_free(struct grid *grid)
{
    list_each (margins, grid->margins) {
        free(margins->indent);
        free(margins->remark);
    }
    free(grid->margins.at);
    scols_unref_table(grid->table);
    free(grid->widths.at);
    free(grid->spare.at);
    free(grid);
}

static void print_line(char *line, const char *remark, size_t columns, FILE *out)
{
    size_t length = strlen(line);
    while (length && line[length - 1] == ' ')
        line[--length] = '\0';
    size_t taken = columns_of(line) + GAP;
    char *fitted = remark ? string_fitted(remark, taken + USEFUL_NAME < columns ? columns - taken
                                                                                : USEFUL_NAME)
                          : NULL;
    if (length)
        fprintf(out, "%s%s%s\n", line, fitted ? "  " : "", fitted ? fitted : "");
    free(fitted);
}

mark_set grid_print(struct grid *grid, FILE *out)
{
    mark_set marks = grid->marks;
    size_t columns = terminal_columns(out), row = 0; /* the headings are row 0 */
    char *text = NULL;
    fit_names(grid, make_room_for_names(grid, columns));
    scols_print_table_to_string(grid->table, &text);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")); row++)
        print_line(line,
                   row && row <= grid->margins.count ? grid->margins.at[row - 1].remark : NULL,
                   columns, out);
    free(text);
    grid_free(grid);
    return marks;
}

mark_set marks_as_apportioned(mark_set marks)
{
    return marks & 1U << BOUND_ESTIMATE ? (marks & ~(1U << BOUND_ESTIMATE)) | APPORTIONED : marks;
}

void print_mark_legend(mark_set marks, FILE *out)
{
    bool has_estimates = marks & 1U << BOUND_ESTIMATE;
    if (marks & APPORTIONED)
        fprintf(out,
                "%s means about: FLOPs were %sshared among their callers by the time of each.\n",
                bound_mark(BOUND_ESTIMATE), has_estimates ? "estimated, or " : "");
    if (marks & 1U << BOUND_LOWER)
        fprintf(out, "%s means at least: some of that row's arithmetic was not counted.\n",
                bound_mark(BOUND_LOWER));
    if (marks & 1U << BOUND_UPPER)
        fprintf(out, "%s means at most: that row's count can be too high.\n",
                bound_mark(BOUND_UPPER));
    if (has_estimates && !(marks & APPORTIONED))
        fprintf(out, "%s means about: some of that row's arithmetic was estimated.\n",
                bound_mark(BOUND_ESTIMATE));
}
