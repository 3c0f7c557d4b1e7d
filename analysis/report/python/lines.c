#include "report/python/lines.h"

#include "symbols/python_names.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* Bytecode spends at least this part of its time in the loop itself, as so many samples show. */
static const double least_in_loop = 0.125, least_samples = 24;

static const double telling_share = 0.25; /* of a line's time, for its callee to be named */

enum { NEAR_LINES = 3 }; /* a comprehension so near the line that runs it is a part of that */

/* The better name for what a line calls has the higher rank. */
enum callee_rank { CALLS_NOTHING, CALLS_NATIVE, CALLS_PACKAGE, CALLS_USERS_CODE, CALLS_BLAS };

struct callee {
    const char *name; /* pooled */
    enum callee_rank rank;
};

/* A line that a site lies under. Its frame is 0 if there is none. */
struct holder {
    uint32_t frame;
    int line;
    struct callee callee;
};

struct standing {
    struct holder innermost, owner;
    bool is_in_interpreter;
};

/* What is known of a line while it is summed. */
struct tally_of_line {
    double loop_s, callee_s;
    const char *callee;
};

struct lister {
    struct stacks *stacks;
    const struct gathered_stacks *gathered;
    const struct lineage *lineages;
    struct pair_map numbers;
    struct pair_sums by_callee;
    LIST(struct tally_of_line) tallies; /* for each line */
    double *owned_s, *serving_s;        /* for each frame */
};

static uint32_t line_of(struct lister *lister, uint32_t frame, int line)
{
    uint32_t number;
    if (pair_map_number(&lister->numbers, frame, (uint32_t)line, &number)) {
        *list_add(&lister->stacks->python_lines) = (struct python_line){ frame, .number = line };
        (void)list_add(&lister->tallies);
    }
    return number - 1;
}

/* The interpreter has the C library do these for single instructions. */
static bool helps_interpreter(enum activity activity)
{
    return activity == ACTIVITY_ALLOCATION || activity == ACTIVITY_COPYING ||
           activity == ACTIVITY_STRINGS || activity == ACTIVITY_MATHS ||
           activity == ACTIVITY_C_LIBRARY;
}

static bool is_part_of(const struct call_tree *tree, const struct tree_frame *frame,
                       struct holder caller)
{
    const struct tree_frame *outer = &tree->frames.at[caller.frame];
    return python_is_comprehension(frame->symbol) && frame->defined.file == outer->defined.file &&
           frame->defined.line >= outer->defined.line &&
           llabs((long long)frame->defined.line - caller.line) <= NEAR_LINES;
}

/* Of a module's name, without the parts that hold only its package's insides. */
static int public_length(const char *module)
{
    const char *part = module + strcspn(module, ".");
    while (*part && part[1] != '_' && !string_begins_with(part, ".core."))
        part += 1 + strcspn(part + 1, ".");
    return (int)(part - module);
}

/* Such as numpy.sort. What has no name that a user would write has that of its package or file. */
static char *name_as_callee(const struct tree_frame *frame)
{
    int stem = (int)strcspn(frame->module, ".");
    if (!frame->symbol || string_begins_with(frame->symbol, "__pyx") ||
        (frame->is_python && strchr("_<", frame->symbol[0]) && !strstr(frame->label, ".__init__")))
        return string_format("%.*s", stem, frame->module);
    if (frame->is_python)
        return string_format("%.*s.%s", public_length(frame->module), frame->module, frame->label);
    return frame->activity ? activity_call_name(frame->symbol) : string_copy(frame->label);
}

/* With counters, its calls are not hooked. */
static bool is_of_blas(const struct tree_frame *frame)
{
    return frame->symbol &&
           (strstr(frame->module, "blas") || strstr(frame->module, "lapack") ||
            strstr(frame->module, "libmkl") || strstr(frame->module, "libblis")) &&
           string_begins_with(frame->module, "lib");
}

static void offer(struct call_tree *tree, struct holder *holder, const struct tree_frame *frame,
                  enum callee_rank rank)
{
    if (rank > holder->callee.rank)
        holder->callee =
            (struct callee){ text_pool_take(&tree->texts, name_as_callee(frame)), rank };
}

static struct standing standing_of(const struct lister *lister, const struct call_site *site,
                                   struct standing above)
{
    struct call_tree *tree = &lister->stacks->tree;
    const struct tree_node *node = &tree->nodes.at[site->node];
    const struct tree_frame *frame = &tree->frames.at[node->frame];
    const struct lineage *lineage = &lister->lineages[site->node];
    if (frame->is_python) {
        struct holder own = { node->frame, .line = site->at.line };
        bool is_part = is_part_of(tree, frame, above.innermost);
        own.frame = is_part ? above.innermost.frame : own.frame;
        bool is_made_from_text = frame->module[0] == '<';
        if (lineage->python != site->node && !is_made_from_text)
            offer(tree, &above.owner, frame, CALLS_PACKAGE);
        return (struct standing){ own, lineage->python == site->node ? own : above.owner, true };
    }
    if (!above.owner.frame)
        return above;
    above.is_in_interpreter &= helps_interpreter(lineage->activity);
    enum callee_rank rank = above.is_in_interpreter || frame->kind != FRAME_CODE ? CALLS_NOTHING
                            : node->is_blas_call || is_of_blas(frame)            ? CALLS_BLAS
                            : lineage->user == site->node                        ? CALLS_USERS_CODE
                                                                                 : CALLS_NATIVE;
    offer(tree, &above.innermost, frame, rank);
    offer(tree, &above.owner, frame, rank);
    return above;
}

static struct stack_sums sums_of(const struct lister *lister, const struct gathered_frame *frame)
{
    const struct stack_sums *node = &lister->stacks->tree.nodes.at[frame->node].own;
    return (struct stack_sums){ frame->cpu_s, frame->samples,
                                frame->call_flops + frame->spread_flops,
                                lister->gathered->has_all_calls ? frame->call_flops : 0,
                                node->missed_s * fmax(ratio(frame->cpu_s, node->cpu_s), 0) };
}

static void add_frame(struct lister *lister, const struct gathered_frame *frame,
                      struct holder holder, const struct standing *standing)
{
    uint32_t index = line_of(lister, holder.frame, holder.line);
    struct python_figures *figures = &lister->stacks->python_lines.at[index].figures;
    struct tally_of_line *tally = &lister->tallies.at[index];
    struct stack_sums sums = sums_of(lister, frame);
    stack_sums_add(&figures->sums, &sums);
    figures->elapsed_s += frame->elapsed_s;
    tally->loop_s += frame->is_in_loop ? frame->cpu_s : 0;
    if (standing->is_in_interpreter) {
        figures->interpreter_s += frame->cpu_s;
        figures->borrowed_s += holder.frame == standing->innermost.frame ? 0 : frame->cpu_s;
        figures->pacing_s += frame->pacing_s;
    }
    double callee_s =
        pair_sums_add(&lister->by_callee, index, (uintptr_t)holder.callee.name, frame->cpu_s);
    if (holder.callee.name && callee_s > tally->callee_s)
        *tally = (struct tally_of_line){ tally->loop_s, callee_s, holder.callee.name };
}

static void add_frames(struct lister *lister)
{
    struct stacks *stacks = lister->stacks;
    struct standing *standings = allocate(stacks->sites.count, sizeof *standings);
    for (size_t i = 1; i < stacks->sites.count; i++)
        standings[i] =
            standing_of(lister, &stacks->sites.at[i], standings[stacks->sites.at[i].parent]);
    list_each (frame, lister->gathered->frames) {
        const struct standing *standing = &standings[frame->site];
        if (!standing->owner.frame || frame->cpu_s + frame->call_flops + frame->spread_flops <= 0)
            continue;
        add_frame(lister, frame, standing->owner, standing);
        if (standing->innermost.frame != standing->owner.frame)
            add_frame(lister, frame, standing->innermost, standing);
        lister->owned_s[standing->owner.frame] += frame->cpu_s;
        lister->serving_s[stacks->tree.nodes.at[frame->node].frame] += frame->cpu_s;
        stacks->python_s += frame->cpu_s;
    }
    free(standings);
}

static void add_waits(struct lister *lister)
{
    struct stacks *stacks = lister->stacks;
    list_each (wait, stacks->waits)
        if (stacks->tree.frames.at[wait->caller].is_python) {
            uint32_t index = line_of(lister, wait->caller, wait->at.line);
            stacks->python_lines.at[index].figures.asleep_s += wait->seconds;
        }
}

static void settle_line(struct python_line *line, const struct tally_of_line *tally)
{
    struct python_figures *figures = &line->figures;
    bool can_tell =
        figures->interpreter_s * figures->sums.samples > least_samples * figures->sums.cpu_s;
    double part = can_tell ? fmin(tally->loop_s / least_in_loop / figures->interpreter_s, 1) : 1;
    double built_in_s = figures->interpreter_s * (1 - part);
    figures->interpreter_s *= part;
    figures->borrowed_s *= part;
    figures->pacing_s *= part;
    line->callee = tally->callee_s > telling_share * figures->sums.cpu_s ? tally->callee
                   : built_in_s > telling_share * figures->sums.cpu_s    ? "built-ins"
                                                                         : NULL;
}

static int by_function_then_number(const void *left, const void *right)
{
    const struct python_line *a = left, *b = right;
    return a->frame != b->frame ? ORDER(a->frame, b->frame) : ORDER(a->number, b->number);
}

static bool is_before(const void *line, const void *frame)
{
    return ((const struct python_line *)line)->frame < *(const uint32_t *)frame;
}

static void fill_function(const struct report *report, struct hot_function *function)
{
    const struct stacks *stacks = &report->stacks;
    struct python_figures *sum = &function->python;
    size_t first = list_count_before(&stacks->python_lines, &function->frame, is_before);
    for (size_t i = first;
         i < stacks->python_lines.count && stacks->python_lines.at[i].frame == function->frame;
         i++) {
        const struct python_figures *part = &stacks->python_lines.at[i].figures;
        function->lines = (struct python_lines){ &stacks->python_lines.at[first], i + 1 - first };
        stack_sums_add(&sum->sums, &part->sums);
        sum->interpreter_s += part->interpreter_s;
        sum->borrowed_s += part->borrowed_s;
        sum->pacing_s += part->pacing_s;
        sum->elapsed_s += part->elapsed_s;
        sum->asleep_s += part->asleep_s;
    }
    enum flops_bound bound = stack_flops_bound(&sum->sums);
    function->share = fmax(ratio(sum->sums.cpu_s, stacks_cpu_s(stacks)), 0);
    function->row = (struct code_row){
        .tally = { .cpu_s = sum->sums.cpu_s,
                   .samples = sum->sums.samples,
                   .flops = sum->sums.flops,
                   .flops_source = sum->sums.flops > 0 ? report->total.tally.flops_source : 0,
                   .estimated_flops = bound == BOUND_ESTIMATE ? sum->sums.flops : 0,
                   .lacks_events = bound == BOUND_LOWER },
        .elapsed_s = sum->elapsed_s,
    };
}

static void fill_functions(struct report *report, const struct lister *lister)
{
    list_each (function, report->functions) {
        struct tree_frame *frame = &report->stacks.tree.frames.at[function->frame];
        if (function->is_python) {
            fill_function(report, function);
            function->is_given_to_callers =
                lister->owned_s[function->frame] < function->row.tally.cpu_s / 2;
        } else {
            function->serves_python |=
                function->frame && !tree_frame_is_users(frame) &&
                lister->serving_s[function->frame] >= function->stacks.own.cpu_s / 2;
        }
    }
}

void python_lines_list(struct report *report, const struct gathered_stacks *gathered,
                       const struct lineage *lineages)
{
    struct stacks *stacks = &report->stacks;
    size_t frames = stacks->tree.frames.count;
    struct lister lister = { stacks, gathered, lineages,
                             .owned_s = allocate(frames, sizeof(double)),
                             .serving_s = allocate(frames, sizeof(double)) };
    add_frames(&lister);
    add_waits(&lister);
    list_each (tally, lister.tallies)
        settle_line(&stacks->python_lines.at[tally - lister.tallies.at], tally);
    list_sort(&stacks->python_lines, by_function_then_number);
    fill_functions(report, &lister);
    pair_map_free(&lister.numbers);
    pair_sums_free(&lister.by_callee);
    free(lister.tallies.at);
    free(lister.owned_s);
    free(lister.serving_s);
}
