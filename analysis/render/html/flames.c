#include "render/html/flames.h"

#include "model/groups.h"
#include "render/html/page.h"
#include "render/summary.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MAX_NODES = 6000, LABEL_COLUMNS = 120 };

/* A node that is left out gives its time to the nearest above it that is kept. */
struct pruned {
    const struct call_tree *tree;
    uint32_t *rows; /* of each node, or of the one that stands for it */
    bool *is_kept;
    size_t count;
};

/* Each node's own part of the elapsed time. The caller frees them. */
static float *own_elapsed_times(const struct stacks *stacks)
{
    float *own_s = allocate(stacks->tree.nodes.count, sizeof *own_s);
    list_each (site, stacks->sites)
        own_s[site->node] += (float)site->elapsed_s;
    return own_s;
}

/* A node weighs its CPU time, or its elapsed time if those are given and that is more. */
static struct pruned prune(const struct call_tree *tree, const float *elapsed_s)
{
    size_t count = tree->nodes.count;
    double *seconds = allocate(count, sizeof *seconds);
    for (size_t i = count; i--;) {
        seconds[i] += fmax(tree->nodes.at[i].own.cpu_s, elapsed_s ? elapsed_s[i] : 0);
        seconds[tree->nodes.at[i].parent] += i ? seconds[i] : 0;
        seconds[i] = seconds[i] > 0 ? seconds[i] : NAN;
    }
    struct pruned pruned = { tree, allocate(count, sizeof *pruned.rows),
                             mark_largest(seconds, count, MAX_NODES), 0 };
    for (size_t i = 0; i < count; i++)
        pruned.rows[i] =
            pruned.is_kept[i] ? (uint32_t)pruned.count++ : pruned.rows[tree->nodes.at[i].parent];
    free(seconds);
    return pruned;
}

static json_t *json_of_part(const struct pruned *pruned, json_t *name, const float *own_s)
{
    double *sums = allocate(pruned->count, sizeof *sums);
    json_t *column = json_array();
    for (size_t i = 0; i < pruned->tree->nodes.count; i++)
        sums[pruned->rows[i]] += own_s ? own_s[i] : pruned->tree->nodes.at[i].own.cpu_s;
    for (size_t i = 0; i < pruned->count; i++)
        json_array_append_new(column, page_figure(sums[i]));
    free(sums);
    return json_pack("{so so}", "name", name, "own_s", column);
}

static json_t *json_of_frame(const struct tree_frame *frame)
{
    return json_pack("{so ss? ss}", "label",
                     json_text(display_name_fitted(frame->label, LABEL_COLUMNS)), "module",
                     frame->module, "kind",
                     frame->kind != FRAME_CODE ? "mark"
                     : frame->activity         ? "library"
                                               : "code");
}

static json_t *json_of_node(const struct tree_node *node, uint32_t frame)
{
    const char *file = node->called_at.file;
    return json_pack(
        "{sI sI so so ss? so sb}", "frame", (json_int_t)frame, "depth", (json_int_t)node->depth,
        "flops", json_figure(stack_flops(&node->total)), "mflops",
        json_figure(stack_mflops(&node->total)), "bound",
        flops_bound_names[stack_flops_bound(&node->total)], "called_at",
        json_text(file ? string_format("%s:%d", basename(file), node->called_at.line) : NULL),
        "is_inlined", node->is_inlined);
}

/* It frees what was pruned. The first part is the whole. */
static json_t *json_of_flames(struct pruned *pruned, json_t *parts, char *sources)
{
    const struct call_tree *tree = pruned->tree;
    uint32_t *numbers = allocate(tree->frames.count, sizeof *numbers);
    json_t *frames = json_array(), *nodes = json_array();
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.at[i];
        if (pruned->is_kept[i] && !numbers[node->frame]) {
            json_array_append_new(frames, json_of_frame(call_tree_frame(tree, i)));
            numbers[node->frame] = (uint32_t)json_array_size(frames);
        }
        if (pruned->is_kept[i])
            json_array_append_new(nodes, json_of_node(node, numbers[node->frame] - 1));
    }
    if (pruned->count == MAX_NODES)
        string_append(&sources, " The lightest frames are counted as their callers' own time.");
    free(numbers);
    free(pruned->rows);
    free(pruned->is_kept);
    return json_pack("{so so so so}", "frames", page_rows(frames, json_array_size(frames)), "nodes",
                     page_rows(nodes, json_array_size(nodes)), "parts", parts, "sources",
                     json_text(sources));
}

static bool has_stacks(const struct report *report)
{
    return report->stacks.are_recorded && stacks_cpu_s(&report->stacks) > 0;
}

/* The page knows a phase's name by its index. */
static json_t *name_of_part(const struct report *report, const struct tree_part *part)
{
    if (part->kind == PART_OF_PHASE)
        return json_integer((json_int_t)part->index);
    return json_text(
        part->kind == PART_OF_RANK
            ? groups_name_of(report, report->processes.at[part->index].first_thread, BY_RANK)
            : summary_of_thread(report, part->index));
}

json_t *page_flames(const struct report *report)
{
    const struct charge *wait = report->stacks.waits.at;
    if (!has_stacks(report) && !(wait && wait->caller && wait->elapsed_s > 0))
        return json_null();
    float *elapsed_s = own_elapsed_times(&report->stacks);
    struct pruned pruned = prune(&report->stacks.tree, elapsed_s);
    json_t *parts = json_pack("[o]", json_of_part(&pruned, json_string("All threads"), NULL));
    list_each (part, report->stacks.parts)
        json_array_append_new(parts,
                              json_of_part(&pruned, name_of_part(report, part), part->own_s));
    json_t *elapsed = json_of_part(&pruned, json_string("Elapsed time, with sleep"), elapsed_s);
    json_object_set_new(elapsed, "is_elapsed", json_true());
    json_array_append_new(parts, elapsed);
    free(elapsed_s);
    return json_of_flames(&pruned, parts,
                          has_stacks(report) ? summary_of_stacks(&report->stacks)
                                             : string_copy("It ran too little for a sample."));
}

static bool is_same_build(const struct report *a, const struct report *b, const char *module)
{
    const char *first = report_build_of(a, module), *second = report_build_of(b, module);
    return first && second && first[0] && !strcmp(first, second);
}

/* Returns the merged node of each of the run's. Unnamed frames in a row become one. */
static uint32_t *merge_into(struct call_tree *merged, struct pair_map *frames,
                            const struct report *run, const struct report *other)
{
    const struct call_tree *tree = &run->stacks.tree;
    uint32_t *nodes = allocate(tree->nodes.count, sizeof *nodes);
    for (size_t i = 1; i < tree->nodes.count; i++) {
        struct tree_frame frame = *call_tree_frame(tree, i);
        bool goes_by_module =
            frame.module && !frame.symbol && !is_same_build(run, other, frame.module);
        frame.label = text_pool_add(&merged->texts, goes_by_module ? frame.module : frame.label);
        uint32_t index = pair_map_get(frames, (uintptr_t)frame.label, 0),
                 parent = nodes[tree->nodes.at[i].parent];
        if (!index)
            pair_map_put(frames, (uintptr_t)frame.label, 0,
                         index = call_tree_add_frame(merged, frame));
        bool repeats = goes_by_module && merged->nodes.at[parent].frame == index;
        nodes[i] = repeats ? parent : call_tree_child(merged, parent, index);
    }
    return nodes;
}

static float *own_times(const struct call_tree *tree, const uint32_t *nodes, size_t count)
{
    float *own_s = allocate(count, sizeof *own_s);
    for (size_t i = 0; i < tree->nodes.count; i++)
        own_s[nodes[i]] += (float)tree->nodes.at[i].own.cpu_s;
    return own_s;
}

json_t *page_flames_of_change(const struct report *a, const struct report *b)
{
    enum { SIDES = 2 };
    const struct report *runs[SIDES] = { a, b };
    struct call_tree merged;
    struct pair_map frames = { 0 };
    uint32_t *nodes[SIDES];
    if (!has_stacks(a) || !has_stacks(b))
        return json_null();

    call_tree_begin(&merged);
    for (size_t side = 0; side < SIDES; side++)
        nodes[side] = merge_into(&merged, &frames, runs[side], runs[!side]);
    for (size_t side = 0; side < SIDES; side++) {
        float *own_s = own_times(&runs[side]->stacks.tree, nodes[side], merged.nodes.count);
        for (size_t i = 0; i < merged.nodes.count; i++)
            merged.nodes.at[i].own.cpu_s = fmax(merged.nodes.at[i].own.cpu_s, own_s[i]);
        free(own_s);
    }
    uint32_t *moved_to = call_tree_order(&merged);
    struct pruned pruned = prune(&merged, NULL);
    json_t *parts =
        json_pack("[o]", json_of_part(&pruned, json_string("The longer of A and B"), NULL));
    for (size_t side = 0; side < SIDES; side++) {
        const struct call_tree *tree = &runs[side]->stacks.tree;
        for (size_t i = 0; i < tree->nodes.count; i++)
            nodes[side][i] = moved_to[nodes[side][i]];
        float *own_s = own_times(tree, nodes[side], merged.nodes.count);
        json_t *part = json_of_part(&pruned, json_string(side ? "B" : "A"), own_s);
        json_object_set_new(
            part, "sample_s",
            json_figure(ratio(tree->nodes.at->total.cpu_s, tree->nodes.at->total.samples)));
        json_array_append_new(parts, part);
        free(own_s);
        free(nodes[side]);
    }
    json_t *flames = json_of_flames(
        &pruned, parts,
        string_format("CPU time, from samples. A change that chance could explain is grey."));
    free(moved_to);
    pair_map_free(&frames);
    call_tree_free(&merged);
    return flames;
}
