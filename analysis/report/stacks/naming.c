#include "report/stacks/naming.h"

#include "report/stacks/apportioning.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

struct naming {
    struct report *report;
    struct call_tree *tree;
    struct gathered_stacks *gathered;
    const struct spots *spots;
    struct pair_map frames; /* by their module's index, counted from 1, and their label */
    bool *has_interpreter;  /* for each module */
    struct pair_map sites;  /* by their parent, and their frame and line */
};

static enum activity activity_of(const struct tree_frame *frame, unsigned runtimes)
{
    enum activity whole = activity_of_module(frame->module);
    if (!whole)
        return runtimes & RUNTIME_PYTHON   ? ACTIVITY_PYTHON
               : runtimes & RUNTIME_MPI    ? ACTIVITY_MPI
               : runtimes & RUNTIME_OPENMP ? ACTIVITY_OPENMP
                                           : ACTIVITY_NONE;
    enum activity own = activity_is_vague(whole) && frame->symbol
                            ? activity_of_symbol(frame->symbol)
                            : ACTIVITY_NONE;
    return own ? own : whole;
}

/* Finds or adds it. A mark has no module, and stands for that with 0. */
static uint32_t frame_like(struct naming *naming, uint32_t module, struct tree_frame frame,
                           unsigned runtimes)
{
    uintptr_t label = (uintptr_t)text_pool_add(&naming->tree->texts, frame.label);
    uint32_t index = pair_map_get(&naming->frames, module, label);
    if (index)
        return index;
    if (frame.kind == FRAME_CODE) {
        frame.activity = activity_of(&frame, runtimes);
        frame.is_standard = code_is_standard(frame.label, frame.defined.file);
    }
    pair_map_put(&naming->frames, module, label, index = call_tree_add_frame(naming->tree, frame));
    return index;
}

static uint32_t frame_of_function(struct naming *naming, const struct gathered_frame *gathered)
{
    const struct spot *spot = &naming->spots->all.at[gathered->subject];
    struct hot_function *function = &naming->report->functions.at[spot->function];
    if (function->frame)
        return function->frame;
    char *label = function->has_symbol ? string_copy(function->display_name)
                                       : report_function_label(function, SIZE_MAX);
    struct tree_frame frame = { FRAME_CODE,
                                label,
                                function->has_symbol ? function->name : NULL,
                                function->module,
                                .defined = { function->file, function->line },
                                .is_packaged = function->is_packaged };
    /* Each process generates its own code, under the same names. */
    bool is_generated = naming->spots->modules.at[spot->module].is_generated;
    function->frame = frame_like(naming, is_generated && function->is_numba ? 1 : spot->module + 1,
                                 frame, gathered->runtimes);
    free(label);
    return function->frame;
}

static uint32_t site_under(struct naming *naming, uint32_t parent, uint32_t frame,
                           struct source_position at)
{
    struct stacks *stacks = &naming->report->stacks;
    uint64_t key = (uint64_t)frame << 32 | (uint32_t)at.line;
    uint32_t site;
    if (!pair_map_number(&naming->sites, parent, key, &site))
        return site;
    uint32_t node = call_tree_child(naming->tree, stacks->sites.at[parent].node, frame);
    at.file = text_pool_add(&naming->tree->texts, at.file);
    *list_add(&stacks->sites) = (struct call_site){ parent, node, .at = at };
    return site;
}

static struct tree_node *node_of(const struct naming *naming, uint32_t site)
{
    return &naming->tree->nodes.at[naming->report->stacks.sites.at[site].node];
}

/* A stripped C library has no symbol for memcpy and its like, but the caller asks for one. */
static void name_by_import(struct naming *naming, struct tree_node *node,
                           const struct gathered_frame *caller)
{
    const struct source_place *place =
        caller->kind == FRAME_CODE ? naming->spots->all.at[caller->subject].source : NULL;
    struct tree_frame *frame = &naming->tree->frames.at[node->frame];
    if (!place || !place->import || node->called_as || !frame->activity)
        return;
    node->called_as = text_pool_add(&naming->tree->texts, place->import);
    if (frame->symbol || activity_is_parallel(frame->activity))
        return;
    frame->symbol = node->called_as;
    frame->label = text_pool_take(&naming->tree->texts, display_name_of(frame->symbol));
    frame->activity = activity_of(frame, 0);
}

/* A hooked routine's own frame, if it has one, is the same node as its call. */
static uint32_t site_of_code(struct naming *naming, const struct gathered_frame *gathered)
{
    const struct gathered_frame *caller = &naming->gathered->frames.at[gathered->parent];
    const struct spot *spot = &naming->spots->all.at[gathered->subject];
    size_t levels = spot->source && gathered->kind == FRAME_CODE ? spot->source->frames.count : 0;
    uint32_t frame = frame_of_function(naming, gathered), site = caller->site;

    if (caller->kind == FRAME_BLAS_CALL && node_of(naming, site)->frame == frame)
        site = naming->report->stacks.sites.at[site].parent;
    site = site_under(naming, site, frame,
                      levels ? spot->source->frames.at->at : (struct source_position){ 0 });
    node_of(naming, site)->is_team_body |= caller->kind == FRAME_TEAM && caller->subject;
    node_of(naming, site)->is_blas_call |= gathered->kind == FRAME_BLAS_CALL;
    name_by_import(naming, node_of(naming, site), caller);
    if (!strcmp(naming->tree->frames.at[frame].label,
                "__libc_start_main")) /* _start may have no name */
        naming->tree->frames.at[node_of(naming, caller->site)->frame].is_standard = true;
    for (size_t i = 1; i < levels; i++) {
        const struct source_frame *inlined = &spot->source->frames.at[i];
        struct tree_frame like = { FRAME_CODE,
                                   inlined->display_name,
                                   inlined->name,
                                   naming->tree->frames.at[frame].module,
                                   .defined = inlined->defined,
                                   .is_packaged = naming->tree->frames.at[frame].is_packaged };
        site =
            site_under(naming, site, frame_like(naming, spot->module + 1, like, gathered->runtimes),
                       inlined->at);
        node_of(naming, site)->is_inlined = true;
    }
    return site;
}

static char *label_of_mark(const struct naming *naming, const struct gathered_frame *gathered)
{
    if (gathered->kind == FRAME_GROUP)
        return string_copy(naming->gathered->groups.at[gathered->subject]);
    if (gathered->kind != FRAME_SLEEP)
        return string_copy(call_tree_marks[gathered->kind].label);
    const char *call = wait_call_name(gathered->subject);
    return call ? string_format("[asleep in %s]", call) : string_copy("[asleep]");
}

/* The import system's functions are one frame. */
static uint32_t site_of_python(struct naming *naming, uint32_t parent, uint32_t place)
{
    struct python_frames *python = &naming->gathered->python;
    uint32_t index = python_frames_in_tree(python, place, naming->tree);
    const struct tree_frame *frame = &naming->tree->frames.at[index];
    int line = python->places.at[place].line;
    if (frame->is_imports && node_of(naming, parent)->frame == index)
        return parent;
    return site_under(naming, parent, index,
                      (struct source_position){ line ? frame->defined.file : NULL, line });
}

/* Whether it is the interpreter at work for a Python frame, which then has its time. Where that is
 * linked into the user's own code, only its loop is marked, and the rest is known by its names. */
static bool folds_into_python(struct naming *naming, struct gathered_frame *gathered)
{
    const struct spot *spot = &naming->spots->all.at[gathered->subject];
    struct hot_function *function = &naming->report->functions.at[spot->function];
    const struct gathered_frame *caller = &naming->gathered->frames.at[gathered->parent];
    const char *name = function->name + (function->name[0] == '_');
    if (naming->has_interpreter[spot->module] && string_begins_with(name, "Py"))
        gathered->runtimes = RUNTIME_PYTHON;
    if (!(gathered->runtimes & RUNTIME_PYTHON))
        return false;
    function->is_given_to_callers = function->serves_python = true;
    gathered->is_in_loop = caller->kind == FRAME_PYTHON || string_begins_with(name, "TAIL_CALL_");
    return gathered->python;
}

/* A team is no frame, unless it has no master. */
static uint32_t site_of(struct naming *naming, struct gathered_frame *gathered)
{
    uint32_t parent = naming->gathered->frames.at[gathered->parent].site;
    if (gathered->kind == FRAME_PYTHON)
        return site_of_python(naming, parent, gathered->subject);
    if (gathered->kind == FRAME_CODE && folds_into_python(naming, gathered))
        return parent;
    if (gathered->kind == FRAME_CODE || gathered->kind == FRAME_BLAS_CALL)
        return site_of_code(naming, gathered);
    if (gathered->kind == FRAME_TEAM &&
        naming->gathered->frames.at[gathered->parent].kind != FRAME_GROUP)
        return parent;
    char *label = label_of_mark(naming, gathered);
    uint32_t frame =
        frame_like(naming, 0, (struct tree_frame){ gathered->kind, .label = label }, 0);
    free(label);
    return site_under(naming, parent, frame, (struct source_position){ 0 });
}

static void find_calling_lines(struct stacks *stacks)
{
    double *total_s = allocate(stacks->sites.count, sizeof *total_s);
    double *most_s = allocate(stacks->tree.nodes.count, sizeof *most_s);
    struct pair_sums by_line = { 0 };
    for (size_t i = stacks->sites.count; i-- > 1;) {
        const struct call_site *site = &stacks->sites.at[i];
        struct source_position line = stacks->sites.at[site->parent].at;
        total_s[site->parent] += total_s[i] += site->cpu_s;
        double sum_s = pair_sums_add(&by_line, site->node, (uint32_t)line.line, total_s[i]);
        if (sum_s >= most_s[site->node]) {
            most_s[site->node] = sum_s;
            stacks->tree.nodes.at[site->node].called_at = line;
        }
    }
    pair_sums_free(&by_line);
    free(most_s);
    free(total_s);
}

static struct hot_function function_with_no_code(const struct tree_frame *frame, uint32_t index)
{
    return (struct hot_function){ .name = string_copy(frame->symbol),
                                  .display_name = string_copy(frame->label),
                                  .module = string_copy(frame->module),
                                  .file = string_copy(frame->defined.file),
                                  .line = frame->defined.line,
                                  .has_symbol = true,
                                  .is_only_inlined = !frame->is_python,
                                  .is_python = frame->is_python,
                                  .is_packaged = frame->is_python && frame->is_packaged,
                                  .frame = index };
}

/* What a function's own code did is known exactly, though not for whom, and with no sample too. */
static void give_functions_sums(struct report *report)
{
    const struct call_tree *tree = &report->stacks.tree;
    struct frame_sums *sums = call_tree_sums_by_frame(tree);
    bool *is_listed = allocate(tree->frames.count, sizeof *is_listed);
    list_each (function, report->functions)
        is_listed[function->frame] = true;
    for (uint32_t i = 1; i < tree->frames.count; i++)
        if (!is_listed[i] && tree->frames.at[i].kind == FRAME_CODE)
            *list_add(&report->functions) = function_with_no_code(&tree->frames.at[i], i);

    list_each (function, report->functions) {
        struct stack_sums *total = &function->stacks.total;
        if (!report->stacks.are_recorded)
            continue;
        if (function->frame)
            function->stacks = sums[function->frame];
        function->is_given_to_callers |= tree->frames.at[function->frame].activity != 0;
        total->cpu_s = fmax(total->cpu_s, function->row.tally.cpu_s);
        total->flops = fmax(total->flops, function->row.tally.flops);
        total->exact_flops += function->row.tally.code_flops;
    }
    free(is_listed);
    free(sums);
}

void stacks_name(struct report *report, struct gathered_stacks *gathered, const struct spots *spots)
{
    struct stacks *stacks = &report->stacks;
    struct naming naming = { report, &stacks->tree, gathered, .spots = spots };
    stacks->are_recorded = gathered->are_recorded;
    call_tree_begin(&stacks->tree);
    (void)list_add(&stacks->sites);
    naming.has_interpreter = allocate(spots->modules.count, sizeof *naming.has_interpreter);
    list_each (frame, gathered->frames)
        if (frame->kind == FRAME_CODE && frame->runtimes & RUNTIME_PYTHON)
            naming.has_interpreter[spots->all.at[frame->subject].module] = true;
    for (size_t i = 1; i < gathered->frames.count; i++) {
        struct gathered_frame *frame = &gathered->frames.at[i];
        uint32_t site = frame->site = site_of(&naming, frame);
        stacks->sites.at[site].cpu_s += frame->cpu_s;
        stacks->sites.at[site].samples += frame->samples;
        stacks->sites.at[site].elapsed_s += frame->elapsed_s;
        stacks->sites.at[site].pacing_s += frame->pacing_s;
        stack_sums_add(&node_of(&naming, site)->own,
                       &(struct stack_sums){ frame->cpu_s, .samples = frame->samples });
    }
    free(naming.has_interpreter);
    pair_map_free(&naming.frames);
    pair_map_free(&naming.sites);

    uint32_t *moved_to = call_tree_order(&stacks->tree);
    list_each (site, stacks->sites)
        site->node = moved_to[site->node];
    list_each (frame, gathered->frames)
        frame->node = stacks->sites.at[frame->site].node;
    find_calling_lines(stacks);
    stacks_apportion_flops(report, gathered, spots);
    give_functions_sums(report);
    free(moved_to);
}
