#include "report/stacks/attribution.h"

#include "report/python/lines.h"

/* A call whose name says nothing is of the activity that takes this much of it. */
static const double telling_share = 0.25;

/* One function is named as the caller's caller if it has this much of the time. */
static const double dominant_share = 2.0 / 3;

static enum activity own_activity(const struct call_tree *tree, size_t index)
{
    enum activity activity = call_tree_frame(tree, index)->activity;
    const char *import = tree->nodes.at[index].called_as;
    enum activity by_import =
        activity_is_vague(activity) && import ? activity_of_symbol(import) : ACTIVITY_NONE;
    return by_import ? by_import : activity;
}

/* The outermost call that tells what it is for decides, as printf does over its malloc. */
static enum activity activity_within(enum activity outer, const struct call_tree *tree,
                                     size_t index)
{
    enum activity own = own_activity(tree, index);
    const char *symbol = call_tree_frame(tree, index)->symbol;
    if (activity_is_parallel(outer) || activity_is_parallel(own))
        return outer == ACTIVITY_MPI || !activity_is_parallel(own) ? outer : own;
    if (own == ACTIVITY_IO && outer != ACTIVITY_LOADING && symbol &&
        activity_symbol_transfers(symbol))
        return own;
    return !outer || (activity_is_vague(outer) && !activity_is_vague(own)) ? own : outer;
}

/* Under Python, packaged code works for the user's function that called it. Where there is none, a
 * packaged Python function stands for itself. */
static bool works_for_python(const struct call_tree *tree, const struct tree_frame *frame,
                             const struct lineage *above)
{
    const struct tree_frame *caller = call_tree_frame(tree, above->python);
    return above->python && frame->is_packaged && !frame->is_imports &&
           (!frame->is_python || !caller->is_packaged || caller->is_imports);
}

static struct lineage *trace_lineages(const struct call_tree *tree)
{
    struct lineage *all = allocate(tree->nodes.count, sizeof *all);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.at[i];
        const struct tree_frame *frame = call_tree_frame(tree, i);
        const struct lineage *above = &all[node->parent];
        all[i] = (struct lineage){ above->user, above->python, above->below ? above->below : i,
                                   .host = node->is_inlined ? above->host : i };
        if (frame->kind == FRAME_GAP) {
            all[i] = *above;
        } else if (frame->kind != FRAME_CODE) {
            all[i].user = 0;
        } else if (frame->activity) {
            all[i].entry = above->entry ? above->entry : i;
            all[i].activity = activity_within(above->activity, tree, i);
        } else if (!frame->is_standard && !works_for_python(tree, frame, above)) {
            all[i].user = i;
            all[i].python = frame->is_python ? i : above->python;
            all[i].below = 0;
        }
    }
    return all;
}

/* A Fortran WRITE, say, is known only by the printf that it calls. */
static void settle_vague_calls(const struct call_tree *tree, struct lineage *all)
{
    for (size_t entry = 1; entry < tree->nodes.count; entry++) {
        double seconds[ACTIVITIES] = { 0 }, all_s = 0;
        size_t end = tree->nodes.at[entry].end;
        enum activity main = ACTIVITY_FORMATTING;
        if (all[entry].entry != entry || !all[entry].user ||
            !activity_is_vague(all[entry].activity))
            continue;
        for (size_t i = entry; i < end; i++)
            seconds[all[i].activity] += all[i].entry == entry ? tree->nodes.at[i].own.cpu_s : 0;
        for (enum activity activity = ACTIVITY_FORMATTING; activity < ACTIVITIES; activity++) {
            all_s += seconds[activity];
            main = activity <= ACTIVITY_IO && seconds[activity] > seconds[main] ? activity : main;
        }
        for (size_t i = entry; i < end && seconds[main] >= telling_share * all_s && all_s > 0; i++)
            if (all[i].entry == entry && all[i].activity != ACTIVITY_IO)
                all[i].activity = main;
    }
}

/* What is known of a library time while it is summed. */
struct votes {
    double entry_s, above_s, line_s;
};

struct summing {
    struct stacks *stacks;
    const struct lineage *lineages;
    struct pair_map library_numbers, inlined_numbers;
    struct votes *votes; /* for each library time */
    struct pair_sums by_entry, by_above, by_line;
};

static bool leads(struct pair_sums *sums, uint32_t number, uint32_t choice, double cpu_s,
                  double *most_s)
{
    double sum_s = pair_sums_add(sums, number, choice, cpu_s);
    bool is_most = sum_s > *most_s;
    *most_s = is_most ? sum_s : *most_s;
    return is_most;
}

static void add_library_time(struct summing *summing, size_t index)
{
    const struct call_tree *tree = &summing->stacks->tree;
    const struct tree_node *nodes = tree->nodes.at;
    const struct lineage *lineage = &summing->lineages[index];
    /* With no caller, the entry is only what started the thread. */
    const struct tree_node *entry = &nodes[lineage->user ? lineage->entry : index];
    uint32_t caller = nodes[lineage->user].frame;
    uint32_t above = nodes[summing->lineages[nodes[lineage->user].parent].user].frame;
    uint32_t number;
    double cpu_s = nodes[index].own.cpu_s;

    if (pair_map_number(&summing->library_numbers, caller, lineage->activity, &number))
        *list_add(&summing->stacks->library_times) =
            (struct library_time){ caller, .activity = lineage->activity };
    struct library_time *time = &summing->stacks->library_times.at[number - 1];
    struct votes *votes = &summing->votes[number - 1];
    struct source_position line =
        caller ? nodes[lineage->below].called_at : (struct source_position){ 0 };
    const char *call = entry->called_as ? entry->called_as : tree->frames.at[entry->frame].symbol;
    double vote_s = cpu_s * (activity_symbol_releases(call) ? WEIGHT_OF_A_RELEASE : 1);
    time->cpu_s += cpu_s;
    if (leads(&summing->by_entry, number, entry->frame, vote_s, &votes->entry_s)) {
        time->entry = entry->frame;
        time->called_as = caller ? call : NULL;
    }
    if (leads(&summing->by_above, number, above, cpu_s, &votes->above_s))
        time->above = above == caller ? 0 : above;
    if (leads(&summing->by_line, number, (uint32_t)line.line, vote_s, &votes->line_s))
        time->called_at = line;
}

static void add_elapsed_times(struct summing *summing)
{
    struct stacks *stacks = summing->stacks;
    list_each (site, stacks->sites) {
        const struct lineage *lineage = &summing->lineages[site->node];
        uint32_t number =
            pair_map_get(&summing->library_numbers, stacks->tree.nodes.at[lineage->user].frame,
                         lineage->activity);
        if (!number)
            continue;
        stacks->library_times.at[number - 1].elapsed_s += site->elapsed_s;
        stacks->library_times.at[number - 1].pacing_s += site->pacing_s;
    }
}

static void add_inlined_time(struct summing *summing, size_t index)
{
    struct stacks *stacks = summing->stacks;
    const struct lineage *lineage = &summing->lineages[index];
    uint32_t host = stacks->tree.nodes.at[lineage->host].frame,
             frame = stacks->tree.nodes.at[lineage->user].frame;
    if (lineage->user <= lineage->host || frame == host)
        return;
    uint32_t number;
    if (pair_map_number(&summing->inlined_numbers, host, frame, &number))
        *list_add(&stacks->inlined_times) = (struct inlined_time){ host, .frame = frame };
    stacks->inlined_times.at[number - 1].cpu_s += stacks->tree.nodes.at[index].own.cpu_s;
}

static int longest_library_time_first(const void *left, const void *right)
{
    const struct library_time *a = left, *b = right;
    int order = ORDER(b->cpu_s, a->cpu_s);
    return order                    ? order
           : a->caller != b->caller ? ORDER(a->caller, b->caller)
                                    : ORDER(a->activity, b->activity);
}

static int longest_inlined_time_first(const void *left, const void *right)
{
    const struct inlined_time *a = left, *b = right;
    return ORDER(b->cpu_s, a->cpu_s) ? ORDER(b->cpu_s, a->cpu_s) : ORDER(a->frame, b->frame);
}

void stacks_attribute(struct report *report, const struct gathered_stacks *gathered)
{
    struct stacks *stacks = &report->stacks;
    struct lineage *lineages = trace_lineages(&stacks->tree);
    charges_list(stacks, gathered, lineages);
    struct summing summing = { stacks, lineages,
                               .votes = allocate(stacks->tree.nodes.count, sizeof(struct votes)) };
    settle_vague_calls(&stacks->tree, lineages);
    for (size_t i = 1; stacks->are_recorded && i < stacks->tree.nodes.count; i++)
        if (stacks->tree.nodes.at[i].own.cpu_s > 0)
            (lineages[i].activity ? add_library_time : add_inlined_time)(&summing, i);
    add_elapsed_times(&summing);
    if (gathered->python.places.count)
        python_lines_list(report, gathered, lineages);
    list_each (time, stacks->library_times) {
        time->share = time->cpu_s / stacks_cpu_s(stacks);
        if (summing.votes[time - stacks->library_times.at].above_s < dominant_share * time->cpu_s)
            time->above = 0;
    }
    list_each (time, stacks->inlined_times)
        time->share = time->cpu_s / stacks_cpu_s(stacks);
    list_sort(&stacks->library_times, longest_library_time_first);
    list_sort(&stacks->inlined_times, longest_inlined_time_first);
    pair_map_free(&summing.library_numbers);
    pair_map_free(&summing.inlined_numbers);
    pair_sums_free(&summing.by_entry);
    pair_sums_free(&summing.by_above);
    pair_sums_free(&summing.by_line);
    free(summing.votes);
    free(lineages);
}
