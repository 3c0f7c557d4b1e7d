/* --tree and --callers. Unless everything is wanted, what says little is folded away: light
 * branches, what starts a thread, the insides of a library, a BLAS call or an import, and long
 * chains with no branch. */
#include "render/summary.h"
#include "render/terminal/row_cells.h"
#include "render/terminal/sections.h"
#include "render/terminal/text.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 36, FILE_COLUMNS = 24, MOST_INDENTS = 20 };

/* From this many indents on, an only child stands under its caller, behind an arrow. */
enum { ROOMY_INDENTS = 8 };

/* A chain that is longer than these two ends and a row is folded. */
enum { CHAIN_HEAD = 2, CHAIN_TAIL = 2 };

static const double least_share = 0.01, notable_share = 0.03;

struct line {
    uint32_t node;
    uint32_t folded; /* how many frames it stands for, or 0 for its own */
    char *indent;
};

struct outline {
    const struct call_tree *tree;
    bool is_inverted, folds;
    double least_s;
    LIST(struct line) lines;
};

typedef LIST(uint32_t) node_list;

static bool is_heavy(const struct outline *outline, size_t node)
{
    return outline->tree->nodes.at[node].total.cpu_s >= outline->least_s;
}

static bool is_users(const struct tree_frame *frame)
{
    return frame->kind == FRAME_CODE && !frame->activity && !frame->is_standard;
}

static bool is_own_python(const struct tree_frame *frame)
{
    return frame->is_python && !frame->is_packaged;
}

static bool leads_to(const struct outline *outline, size_t node,
                     bool (*is_wanted)(const struct tree_frame *frame))
{
    const struct call_tree *tree = outline->tree;
    for (size_t i = node; i < tree->nodes.at[node].end;
         i = is_heavy(outline, i) ? i + 1 : tree->nodes.at[i].end)
        if (is_heavy(outline, i) && is_wanted(call_tree_frame(tree, i)))
            return true;
    return false;
}

/* What starts a program or a thread lies at the root of a tree, and at the tips of one of callers.
 */
static bool is_passed_over(const struct outline *outline, size_t parent, size_t node)
{
    const struct tree_frame *above = call_tree_frame(outline->tree, parent),
                            *frame = call_tree_frame(outline->tree, node);
    if (outline->folds && outline->tree->nodes.at[parent].is_blas_call)
        return true;
    if (outline->folds && !outline->is_inverted && above->is_imports)
        return !leads_to(outline, node, is_own_python);
    if (!outline->folds || frame->kind != FRAME_CODE || is_users(frame))
        return false;
    if (outline->is_inverted)
        return parent && !leads_to(outline, node, is_users) && leads_to(outline, 0, is_users);
    return above->kind == FRAME_GROUP ? frame->is_standard || frame->activity == ACTIVITY_C_LIBRARY
                                      : above->activity && !leads_to(outline, node, is_users);
}

/* Of the packaged code under a Python function, only these stay: the first native frame with a
 * name, the first of Python's, BLAS calls, and what takes much time itself. */
static bool is_seen_through(const struct outline *outline, size_t node)
{
    const struct call_tree *tree = outline->tree;
    const struct tree_frame *frame = call_tree_frame(tree, node);
    bool says_little = !frame->symbol, is_under_python = false, is_in_package = true;
    bool is_python = frame->is_python;
    if (!outline->folds || outline->is_inverted || !frame->is_packaged || frame->is_imports ||
        tree->nodes.at[node].is_blas_call ||
        tree->nodes.at[node].own.cpu_s >= notable_share * tree->nodes.at->total.cpu_s)
        return false;
    while ((node = tree->nodes.at[node].parent) && (is_in_package || !is_under_python)) {
        frame = call_tree_frame(tree, node);
        is_under_python |= frame->is_python;
        is_in_package &= !tree_frame_is_users(frame);
        says_little |= is_in_package && frame->symbol && !frame->is_standard && !frame->activity &&
                       (frame->is_python || !is_python);
    }
    return is_under_python && says_little;
}

/* The heaviest come first, but for those that lie under one that is passed over. */
static node_list children_of(const struct outline *outline, size_t parent)
{
    const struct tree_node *nodes = outline->tree->nodes.at;
    bool is_root =
        call_tree_frame(outline->tree, parent)->kind == FRAME_GROUP && !outline->is_inverted;
    node_list children = { 0 };
    for (uint32_t i = (uint32_t)parent + 1; i < nodes[parent].end;) {
        bool is_shown = is_heavy(outline, i) && !is_passed_over(outline, parent, i);
        bool is_entered = is_shown ? is_seen_through(outline, i) : is_root && is_heavy(outline, i);
        if (is_shown && !is_entered)
            *list_add(&children) = i;
        i = is_entered ? i + 1 : nodes[i].end;
    }
    return children;
}

/* The nodes from this one on that each pass nearly all their time to the next. */
static node_list chain_from(const struct outline *outline, uint32_t node)
{
    const struct tree_node *nodes = outline->tree->nodes.at;
    node_list chain = { 0 };
    for (bool goes_on = true; goes_on;) {
        node_list children = children_of(outline, *list_add(&chain) = node);
        goes_on =
            children.count == 1 && nodes[node].total.cpu_s - nodes[children.at[0]].total.cpu_s <
                                       fmax(outline->least_s, 1e-9);
        node = goes_on ? children.at[0] : node;
        free(children.at);
    }
    return chain;
}

enum joint { JOINT_NONE, JOINT_FORK, JOINT_LAST, JOINT_ARROW };

struct branch {
    uint32_t node;
    enum joint joint;
    char *indent;
};

typedef LIST(struct branch) branch_list;

static size_t indents_in(const char *indent)
{
    return string_columns(indent, strlen(indent)) / 2;
}

/* Adds its row, and makes its indent that of what it calls. */
static void add_line(struct outline *outline, struct branch *branch, uint32_t folded)
{
    static const char *const joints[] = { "", "├ ", "└ ", "↳ " }, *const below[] = { "", "│ ", "  ",
                                                                                     "" };
    *list_add(&outline->lines) =
        (struct line){ branch->node, folded,
                       string_format("%s%s", branch->indent, joints[branch->joint]) };
    if (indents_in(branch->indent) < MOST_INDENTS)
        string_append(&branch->indent, "%s", below[branch->joint]);
}

static enum joint joint_of_only_child(const char *indent)
{
    return indents_in(indent) < ROOMY_INDENTS ? JOINT_LAST : JOINT_ARROW;
}

/* They are taken from the end of the list. */
static void add_branches(const struct outline *outline, struct branch parent, branch_list *branches)
{
    node_list children = children_of(outline, parent.node);
    bool steps_in = parent.joint == JOINT_ARROW && children.count > 1 &&
                    indents_in(parent.indent) < MOST_INDENTS;
    for (size_t i = children.count; i--;) {
        enum joint joint = children.count == 1       ? joint_of_only_child(parent.indent)
                           : i + 1 == children.count ? JOINT_LAST
                                                     : JOINT_FORK;
        *list_add(branches) =
            (struct branch){ children.at[i], parent.node ? joint : JOINT_NONE,
                             string_format("%s%s", parent.indent, steps_in ? "  " : "") };
    }
    free(children.at);
    free(parent.indent);
}

static void lay_out(struct outline *outline)
{
    branch_list branches = { 0 };
    add_branches(outline, (struct branch){ .indent = string_copy("") }, &branches);
    while (branches.count) {
        struct branch branch = branches.at[--branches.count];
        node_list chain = chain_from(outline, branch.node);
        size_t folded = outline->folds && chain.count > CHAIN_HEAD + CHAIN_TAIL + 2
                            ? chain.count - CHAIN_HEAD - CHAIN_TAIL
                            : 0;
        for (size_t i = 0; i < chain.count; i += i == CHAIN_HEAD && folded ? folded : 1) {
            branch.node = chain.at[i];
            branch.joint = i ? joint_of_only_child(branch.indent) : branch.joint;
            add_line(outline, &branch, i == CHAIN_HEAD ? (uint32_t)folded : 0);
        }
        add_branches(outline, branch, &branches);
        free(chain.at);
    }
    free(branches.at);
}

static void clear(struct outline *outline)
{
    while (outline->lines.count)
        free(outline->lines.at[--outline->lines.count].indent);
}

/* Lighter branches go until the rest fit. */
static void choose_lines(struct outline *outline, const struct render_options *options)
{
    const double growth = 1.2;
    double all_s = outline->tree->nodes.at->total.cpu_s;
    size_t most = rows_shown(options, SIZE_MAX, MOST_ROWS);
    outline->folds = !options->everything;
    outline->least_s = options->everything || options->top ? 0 : least_share * all_s;
    for (lay_out(outline); outline->lines.count > most && outline->least_s * growth < all_s / 2;
         lay_out(outline)) {
        clear(outline);
        outline->least_s =
            fmax(outline->least_s * growth, least_share * least_share * all_s + 1e-9);
    }
    while (outline->lines.count > most)
        free(outline->lines.at[--outline->lines.count].indent);
}

static void add_place(struct grid *grid, const struct outline *outline,
                      const struct tree_node *node)
{
    while (!node->called_at.file && is_seen_through(outline, node->parent))
        node = &outline->tree->nodes.at[node->parent];
    char *file =
        node->called_at.file ? string_fitted(basename(node->called_at.file), FILE_COLUMNS) : NULL;
    if (file)
        grid_text(grid, "%s%s:%d", node->is_inlined ? "inlined, " : "", file, node->called_at.line);
    else
        grid_text(grid, "-");
    free(file);
}

static void add_row(struct grid *grid, const struct outline *outline, const struct line *line,
                    double all_s, struct rate_scale scale)
{
    const struct tree_node *node = &outline->tree->nodes.at[line->node];
    enum flops_bound bound = stack_flops_bound(&node->total);
    if (line->folded)
        grid_row(grid, "... %u frames", line->folded);
    else
        grid_row(grid, "%s", call_tree_frame(outline->tree, line->node)->label);
    grid_indent(grid, line->indent);
    if (line->folded)
        return;
    grid_figure(grid, round(100 * ratio(node->total.cpu_s, all_s)), 0);
    grid_seconds(grid, node->total.cpu_s);
    if (!outline->is_inverted)
        grid_seconds(grid, node->own.cpu_s);
    grid_rounded(grid, stack_flops(&node->total) / 1e9, bound);
    grid_rounded(grid, stack_mflops(&node->total) / scale.mflops, bound);
    add_place(grid, outline, node);
}

static void print_sources(const struct report *report, const struct render_options *options,
                          FILE *out)
{
    char *text = summary_of_stacks(&report->stacks);
    if (!options->everything)
        string_append(&text, " See --all for every frame.");
    print_and_free(text, TONE_PLAIN, options, out);
}

static void print_tree(const struct report *report, struct outline outline,
                       const struct render_options *options, FILE *out)
{
    double highest = NAN;
    choose_lines(&outline, options);
    list_each (line, outline.lines)
        highest = fmax(highest, stack_mflops(&outline.tree->nodes.at[line->node].total));
    struct rate_scale scale = rate_scale_for(highest);
    struct grid *grid = grid_create(
        (const char *[]){ outline.is_inverted ? "FUNCTION, THEN ITS CALLERS" : "FUNCTION", "CPU%",
                          "TOTAL s", NULL },
        1);
    if (!outline.is_inverted)
        grid_column(grid, "OWN s");
    grid_spare_column(grid, "GFLOP");
    grid_spare_column(grid, scale.unit);
    grid_spare_column(grid, outline.is_inverted ? "CALLS AT" : "CALLED AT");
    list_each (line, outline.lines)
        add_row(grid, &outline, line, stacks_cpu_s(&report->stacks), scale);

    print_and_free(summary_of_run(report), TONE_PLAIN, options, out);
    print_mark_legend(marks_as_apportioned(print_row_table(grid, options, out)), out);
    print_sources(report, options, out);
    clear(&outline);
    free(outline.lines.at);
}

void render_call_tree(const struct report *report, const struct render_options *options, FILE *out)
{
    print_tree(report, (struct outline){ .tree = &report->stacks.tree }, options, out);
}

void render_callers(const struct report *report, const bool *is_chosen,
                    const struct render_options *options, FILE *out)
{
    struct call_tree callers;
    call_tree_invert(&report->stacks.tree, is_chosen, &callers);
    print_tree(report, (struct outline){ &callers, .is_inverted = true }, options, out);
    call_tree_free(&callers);
}
