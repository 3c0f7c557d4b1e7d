#include "model/call_tree.h"

#include <math.h>
#include <string.h>

static const double least_timed_samples = 5;
static const double exact_enough = 0.999; /* of the FLOPs; the rest may be strays */

const struct tree_mark call_tree_marks[TREE_FRAME_KINDS] = {
    [FRAME_TEAM] = { "[worker]", .key = NULL },
    [FRAME_SIGNAL] = { "[signal]", .key = NULL },
    [FRAME_GAP] = { "[frames left out]", .key = NULL },
    [FRAME_CUT_NO_TABLE] = { "[cut: no unwind table]", "no-unwind-table",
                             "code with no unwind table; build it with "
                             "-fasynchronous-unwind-tables" },
    [FRAME_CUT_GENERATED] = { "[cut: generated code]", "generated-code",
                              "generated code; have its compiler keep frame pointers" },
    [FRAME_CUT_DAMAGED] = { "[cut: damaged stack]", "damaged-stack",
                            "a stack that does not hold what its unwind table says" },
    [FRAME_CUT_TOO_DEEP] = { "[cut: too deep]", "too-deep",
                             "a depth that would take too long to walk" },
    [FRAME_CUT_NO_ROOM] = { "[cut: record full]", "record-full",
                            "a full record; profile a shorter run" },
    [FRAME_CUT_UNRECORDED] = { "[cut: not recorded]", "not-recorded",
                               "a record with no stack for them; profile again" },
};

void call_tree_begin(struct call_tree *tree)
{
    *tree = (struct call_tree){ 0 };
    call_tree_add_frame(tree, (struct tree_frame){ FRAME_GROUP, .label = "all" });
    list_add(&tree->nodes)->end = 1;
}

uint32_t call_tree_add_frame(struct call_tree *tree, struct tree_frame frame)
{
    frame.label = text_pool_add(&tree->texts, frame.label);
    frame.symbol = text_pool_add(&tree->texts, frame.symbol);
    frame.module = text_pool_add(&tree->texts, frame.module);
    frame.defined.file = text_pool_add(&tree->texts, frame.defined.file);
    *list_add(&tree->frames) = frame;
    return (uint32_t)tree->frames.count - 1;
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t child, depth = tree->nodes.at[parent].depth + 1;
    if (pair_map_number(&tree->children, parent, frame, &child))
        *list_add(&tree->nodes) = (struct tree_node){ parent, frame, .depth = depth };
    return child;
}

void stack_sums_add(struct stack_sums *sum, const struct stack_sums *part)
{
    sum->cpu_s += part->cpu_s;
    sum->samples += part->samples;
    sum->flops += part->flops;
    sum->exact_flops += part->exact_flops;
    sum->missed_s += part->missed_s;
}

/* A parent comes before its children in any order that the nodes can have. */
void call_tree_sum(struct call_tree *tree)
{
    struct tree_node *nodes = tree->nodes.at;
    list_each (node, tree->nodes)
        node->total = node->own;
    for (size_t i = tree->nodes.count; i-- > 1;) {
        struct stack_sums part = nodes[i].total;
        part.exact_flops = nodes[i].is_team_body ? 0 : part.exact_flops;
        stack_sums_add(&nodes[nodes[i].parent].total, &part);
    }
}

static int by_depth_then_time(const void *left, const void *right)
{
    const struct tree_node *a = *(struct tree_node *const *)left,
                           *b = *(struct tree_node *const *)right;
    int order =
        a->depth != b->depth ? ORDER(a->depth, b->depth) : ORDER(b->total.cpu_s, a->total.cpu_s);
    return order ? order : ORDER(a, b);
}

/* In place, since a large job's nodes are much of a report's memory. */
static void move_nodes(struct tree_node *nodes, const uint32_t *moved_to, size_t count)
{
    uint32_t *goals = memcpy(allocate(count, sizeof *goals), moved_to, count * sizeof *goals);
    for (size_t i = 0; i < count; i++)
        for (uint32_t goal; (goal = goals[i]) != i;) {
            struct tree_node displaced = nodes[goal];
            nodes[goal] = nodes[i];
            nodes[i] = displaced;
            goals[i] = goals[goal];
            goals[goal] = goal;
        }
    free(goals);
}

/* Each node takes the next free part of its parent's range. */
uint32_t *call_tree_order(struct call_tree *tree)
{
    size_t count = tree->nodes.count;
    struct tree_node *nodes = tree->nodes.at;
    pair_map_free(&tree->children);
    uint32_t *descendants = allocate(count, sizeof *descendants);
    uint32_t *moved_to = allocate(count, sizeof *moved_to);
    LIST(struct tree_node *) turns = { 0 };

    call_tree_sum(tree);
    for (size_t i = count; i-- > 1;) {
        descendants[nodes[i].parent] += descendants[i] + 1;
        *list_add(&turns) = &nodes[i];
    }
    list_sort(&turns, by_depth_then_time);
    nodes[0].end = 1;
    list_each (turn, turns) {
        struct tree_node *node = *turn, *parent = &nodes[node->parent];
        moved_to[node - nodes] = parent->end;
        node->end = parent->end + 1;
        node->parent = moved_to[node->parent];
        parent->end += descendants[node - nodes] + 1;
    }
    free(turns.at);
    free(descendants);
    move_nodes(nodes, moved_to, count);
    return moved_to;
}

struct frame_sums *call_tree_sums_by_frame(const struct call_tree *tree)
{
    struct frame_sums *sums = allocate(tree->frames.count, sizeof *sums);
    uint32_t *summed_up_to = allocate(tree->frames.count, sizeof *summed_up_to);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.at[i];
        stack_sums_add(&sums[node->frame].own, &node->own);
        if (i < summed_up_to[node->frame])
            continue;
        stack_sums_add(&sums[node->frame].total, &node->total);
        summed_up_to[node->frame] = node->end;
    }
    free(summed_up_to);
    return sums;
}

/* A caller's node has the place at which it makes the call. */
static void add_callers_of(const struct call_tree *tree, uint32_t chosen, struct call_tree *callers)
{
    const struct tree_node *nodes = tree->nodes.at, *callee = NULL;
    struct stack_sums sums = nodes[chosen].total;
    uint32_t added = 0;
    for (uint32_t i = chosen; i; callee = &nodes[i], i = nodes[i].parent) {
        added = call_tree_child(callers, added, nodes[i].frame);
        struct tree_node *node = &callers->nodes.at[added];
        if (sums.cpu_s >= node->total.cpu_s) { /* the heaviest so far, until they are summed */
            node->total.cpu_s = sums.cpu_s;
            node->is_inlined = nodes[i].is_inlined;
            node->called_at = callee ? callee->called_at : (struct source_position){ 0 };
            node->called_at.file = text_pool_add(&callers->texts, node->called_at.file);
        }
    }
    stack_sums_add(&callers->nodes.at[added].own, &sums);
}

void call_tree_invert(const struct call_tree *tree, const bool *is_chosen,
                      struct call_tree *callers)
{
    uint32_t *added_up_to = allocate(tree->frames.count, sizeof *added_up_to);
    call_tree_begin(callers);
    for (size_t i = 1; i < tree->frames.count; i++)
        call_tree_add_frame(callers, tree->frames.at[i]);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        uint32_t frame = tree->nodes.at[i].frame;
        if (!is_chosen[frame] || i < added_up_to[frame])
            continue;
        add_callers_of(tree, i, callers);
        added_up_to[frame] = tree->nodes.at[i].end;
    }
    free(added_up_to);
    free(call_tree_order(callers));
}

void call_tree_free(struct call_tree *tree)
{
    free(tree->frames.at);
    free(tree->nodes.at);
    text_pool_free(&tree->texts);
    pair_map_free(&tree->children);
}

double stack_flops(const struct stack_sums *sums)
{
    return sums->flops > 0 ? sums->flops : NAN;
}

double stack_mflops(const struct stack_sums *sums)
{
    bool has_rate =
        sums->samples >= least_timed_samples && sums->flops >= STEADY_FLOPS_PER_S * sums->cpu_s;
    return has_rate ? ratio(sums->flops, sums->cpu_s) / 1e6 : NAN;
}

enum flops_bound stack_flops_bound(const struct stack_sums *sums)
{
    if (sums->flops <= 0)
        return BOUND_NONE;
    if (sums->exact_flops < exact_enough * sums->flops)
        return BOUND_ESTIMATE;
    return sums->missed_s > TOLERATED_GAP * sums->cpu_s ? BOUND_LOWER : BOUND_NONE;
}
