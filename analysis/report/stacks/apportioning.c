#include "report/stacks/apportioning.h"

#include <math.h>

/* Of the BLAS calls' FLOPs. If more have no caller, no caller's count is sure to be whole. */
static const double negligible_share = 0.001;

/* A node's part in the BLAS calls. */
struct blas_part {
    double called;   /* the FLOPs of the calls that it is */
    double expected; /* by its own time, and its function's rate */
    double given;
    double of_rest; /* the part of that for calls whose callers were not seen */
};

/* A kernel may be counted code too, and the call has those FLOPs already. Returns those that it
 * adds. */
static double add_own_work(struct tree_node *node, struct blas_part *part, double cpu_s,
                           const struct tally *function, bool is_in_call, double code_share)
{
    double share = function->cpu_s > 0 ? cpu_s / function->cpu_s : 0;
    double counted = is_in_call ? 0 : function->code_flops * code_share;
    node->own.flops += counted * share;
    node->own.missed_s += is_in_call ? 0 : coverage_missed_s(&function->coverage) * share;
    part->expected += fmax(function->flops - counted, 0) * share;
    return counted * share;
}

static void spread_call(const struct call_tree *tree, size_t call, struct blas_part *parts)
{
    size_t end = tree->nodes.at[call].end;
    double expected = 0;
    for (size_t i = call; i < end; i++)
        expected += parts[i].expected;
    for (size_t i = call; i < end && expected > 0; i++)
        parts[i].given += parts[call].called * parts[i].expected / expected;
    parts[call].given += expected > 0 ? 0 : parts[call].called;
}

static void spread_rest(double flops, struct blas_part *parts, size_t count)
{
    double lacking = 0, given = 0;
    for (size_t i = 0; i < count; i++) {
        lacking += fmax(parts[i].expected - parts[i].given, 0);
        given += parts[i].given;
    }
    for (size_t i = 0; i < count && lacking + given > 0; i++) {
        parts[i].of_rest =
            flops * (lacking > 0 ? fmax(parts[i].expected - parts[i].given, 0) / lacking
                                 : parts[i].given / given);
        parts[i].given += parts[i].of_rest;
    }
}

/* Of the functions' counted FLOPs, those that hardware counters have not spread already. */
static double share_beyond_counters(const struct report *report)
{
    enum flops_source source = tally_flops_source(&report->total.tally);
    double counted = 0;
    if (source != FLOPS_BY_COUNTERS && source != FLOPS_BY_COUNTERS_AND_CODE)
        return 1;
    list_each (function, report->functions)
        counted += function->row.tally.code_flops;
    return counted > 0 ? fmin(report->total.tally.code_flops / counted, 1) : 0;
}

void stacks_apportion_flops(struct report *report, struct gathered_stacks *gathered,
                            const struct spots *spots)
{
    struct call_tree *tree = &report->stacks.tree;
    struct blas_part *parts = allocate(tree->nodes.count, sizeof *parts);
    double rest = gathered->blas_flops, code_share = share_beyond_counters(report);

    bool *is_in_call = allocate(gathered->frames.count, sizeof *is_in_call);
    for (size_t i = 1; i < gathered->frames.count; i++) {
        struct gathered_frame *frame = &gathered->frames.at[i];
        struct tree_node *node = &tree->nodes.at[frame->node];
        is_in_call[i] = is_in_call[frame->parent] ||
                        (frame->kind == FRAME_BLAS_CALL && gathered->blas_flops > 0);
        node->own.flops += frame->spread_flops;
        parts[frame->node].called += frame->call_flops;
        rest -= frame->call_flops;
        if (frame->kind == FRAME_CODE)
            frame->spread_flops += add_own_work(
                node, &parts[frame->node], frame->cpu_s,
                &report->functions.at[spots->all.at[frame->subject].function].row.tally,
                is_in_call[i], code_share);
    }
    free(is_in_call);
    for (size_t i = 0; i < tree->nodes.count; i++)
        if (parts[i].called > 0)
            spread_call(tree, i, parts);
    bool are_exact = gathered->has_all_calls = rest <= negligible_share * gathered->blas_flops;
    if (!are_exact)
        spread_rest(rest, parts, tree->nodes.count);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        tree->nodes.at[i].own.flops += parts[i].given;
        tree->nodes.at[i].own.exact_flops = are_exact ? parts[i].called : 0;
    }
    list_each (frame, gathered->frames) {
        const struct blas_part *part = &parts[frame->node];
        double cpu_s = tree->nodes.at[frame->node].own.cpu_s;
        if (part->of_rest > 0)
            frame->spread_flops += part->of_rest * (cpu_s > 0 ? frame->cpu_s / cpu_s
                                                              : frame->call_flops / part->called);
    }
    call_tree_sum(tree);
    free(parts);
}
