/* Loops, each under the one that holds it. */
#include "render/terminal/code_cells.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"
#include "symbols/display_name.h"
#include "util/strings.h"

enum { DEEPEST_INDENT = 6, MOST_LOOPS_OF_A_FUNCTION = 12 };

/* With the loops around it, to be ordered by. */
struct nested_loop {
    const struct hot_loop *loop;
    LIST(const struct hot_loop *) path;
};

/* Paths begin at the innermost loop. */
static int by_nest(const void *left, const void *right)
{
    const struct nested_loop *a = left, *b = right;
    for (size_t i = a->path.count, j = b->path.count; i && j;) {
        const struct hot_loop *x = a->path.at[--i], *y = b->path.at[--j];
        if (x != y)
            return x->total_share != y->total_share ? ORDER(y->total_share, x->total_share)
                                                    : ORDER(x, y);
    }
    return ORDER(a->path.count, b->path.count);
}

static void add_row(struct grid *grid, const struct nested_loop *nested, bool is_under_host,
                    struct rate_scale scale)
{
    const struct hot_loop *loop = nested->loop;
    size_t depth = nested->path.count - 1 + is_under_host;
    char *label = loop_label(loop), *parts = loop_parts_text(loop);
    char *indent =
        string_format("%*s", 2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "");
    grid_row(grid, "%s", label);
    grid_indent(grid, indent);
    code_grid_cells(grid, IN_LOOP_TABLE, scale, subject_of_loop(loop));
    if (parts) {
        grid_row(grid, "%s", parts);
        string_append(&indent, "  of that: ");
        grid_indent(grid, indent);
    }
    free(indent);
    free(parts);
    free(label);
}

static void add_host_row(struct grid *grid, const struct hot_loop *loop)
{
    char *host = display_name_fitted(loop->host, NAME_IN_SENTENCE);
    grid_row(grid, "%s", host);
    free(host);
}

/* The chosen ones come with those around them. */
static mark_set print_loops(const struct report *report, bool *is_chosen, bool names_hosts,
                            const struct render_options *options, FILE *out)
{
    LIST(struct nested_loop) nested = { 0 };
    list_each (loop, report->loops)
        for (const struct hot_loop *outer = loop; outer && is_chosen[loop - report->loops.at];
             outer = report_loop(report, outer->parent_id))
            is_chosen[outer - report->loops.at] = true;
    list_each (loop, report->loops) {
        struct nested_loop *added = is_chosen[loop - report->loops.at] ? list_add(&nested) : NULL;
        for (const struct hot_loop *outer = loop; added && outer;
             outer = report_loop(report, outer->parent_id))
            *list_add(&added->path) = outer;
        if (added)
            added->loop = loop;
    }
    free(is_chosen);
    if (!nested.count)
        return 0;
    list_sort(&nested, by_nest);
    struct rate_scale scale = code_scale_of(report);
    struct grid *grid = code_grid_create("LOOP", IN_LOOP_TABLE, scale);
    list_each (each, nested) {
        if (names_hosts &&
            (each == nested.at || each[-1].loop->function_id != each->loop->function_id))
            add_host_row(grid, each->loop);
        add_row(grid, each, names_hosts, scale);
        free(each->path.at);
    }
    free(nested.at);
    return print_row_table(grid, options, out);
}

mark_set table_of_loops(const struct report *report, const struct render_options *options,
                        FILE *out)
{
    bool *is_chosen = allocate(report->loops.count, sizeof *is_chosen);
    size_t shown = rows_shown(options, report->loops.count, 0);
    for (size_t i = 0; i < shown; i++)
        is_chosen[i] =
            options->top || report->loops.at[i].row.tally.cpu_s > 0 ||
            report->loops.at[i].row.tally.flops > LEAST_LISTED_SHARE * report->total.tally.flops;
    return print_loops(report, is_chosen, true, options, out);
}

mark_set table_of_loops_in(const struct report *report, const struct hot_function *function,
                           const char *inlined, const struct render_options *options, FILE *out)
{
    bool *is_chosen = allocate(report->loops.count, sizeof *is_chosen);
    size_t room = rows_shown(options, report->loops.count, MOST_LOOPS_OF_A_FUNCTION);
    list_each (loop, report->loops)
        if (room && loop->function_id == function->id && (!inlined || loop->function == inlined) &&
            code_matters(&loop->row, &function->row.tally)) {
            is_chosen[loop - report->loops.at] = true;
            room--;
        }
    return print_loops(report, is_chosen, false, options, out);
}
