#include "report/stacks/gathering.h"

#include "model/groups.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* Beyond the first, a stack that is new ends in a gap. Beyond the second, that is the nearest gap
 * on its way that there already is. */
enum { MAX_EXACT_FRAMES = 150000, MAX_FRAMES = 190000 };

struct gathered_stacks gathered_stacks_begin(const struct report *report,
                                             const struct stack_choice *choice)
{
    struct gathered_stacks stacks = { report, .choice = choice };
    list_add(&stacks.frames)->kind = FRAME_GROUP;
    return stacks;
}

void gathered_stacks_free(struct gathered_stacks *stacks)
{
    list_each (group, stacks->groups)
        free(*group);
    free(stacks->groups.at);
    free(stacks->frames.at);
    free(stacks->charges.at);
    pair_map_free(&stacks->numbers);
    pair_map_free(&stacks->charge_numbers);
    python_frames_free(&stacks->python);
}

static uint64_t key_of(struct gathered_frame frame)
{
    return (uint64_t)frame.kind << 32 | frame.subject;
}

static uint32_t add_frame(struct gathered_stacks *stacks, struct gathered_frame frame)
{
    uint32_t index = (uint32_t)stacks->frames.count;
    pair_map_put(&stacks->numbers, frame.parent, key_of(frame), index);
    frame.python =
        frame.kind == FRAME_PYTHON ? frame.subject + 1 : stacks->frames.at[frame.parent].python;
    *list_add(&stacks->frames) = frame;
    return index;
}

static uint32_t gap_under(struct gathered_stacks *stacks, uint32_t parent)
{
    for (;; parent = stacks->frames.at[parent].parent) {
        struct gathered_frame gap = { parent, .kind = FRAME_GAP };
        unsigned kind = stacks->frames.at[parent].kind;
        uint32_t index =
            kind == FRAME_GAP ? parent : pair_map_get(&stacks->numbers, parent, key_of(gap));
        if (index)
            return index;
        if (stacks->frames.count < MAX_FRAMES || kind == FRAME_GROUP)
            return add_frame(stacks, gap);
    }
}

static uint32_t child_of(struct gathered_stacks *stacks, struct gathered_frame frame)
{
    uint32_t index = pair_map_get(&stacks->numbers, frame.parent, key_of(frame));
    if (index)
        return index;
    return stacks->frames.count < MAX_EXACT_FRAMES || frame.kind == FRAME_GROUP
               ? add_frame(stacks, frame)
               : gap_under(stacks, frame.parent);
}

static bool is_orphan(const struct stack_node *node)
{
    return node->kind == FRAME_TEAM && !node->parent;
}

/* Workers that were sampled before their master go under the call in which the same team has the
 * most time. That must not lie under an orphan itself. */
static void adopt_orphans(const struct recording *recording, uint32_t *parents)
{
    const struct stack_node *nodes = recording->stack_nodes.at;
    size_t count = recording->stack_nodes.count;
    struct {
        uint64_t cpu_ns;
        bool is_under_orphan;
    } *facts = allocate(count, sizeof *facts);
    struct pair_map orphans = { 0 };

    for (uint32_t i = 1; i < count; i++) {
        facts[i].is_under_orphan = is_orphan(&nodes[i]) || facts[nodes[i].parent].is_under_orphan;
        if (is_orphan(&nodes[i]) && !pair_map_get(&orphans, nodes[i].address, 0))
            pair_map_put(&orphans, nodes[i].address, 0, i);
    }
    uint64_t *most_ns = allocate(count, sizeof *most_ns);
    for (size_t i = count; orphans.count && i-- > 1;) {
        uint32_t orphan =
            nodes[i].kind == FRAME_TEAM ? pair_map_get(&orphans, nodes[i].address, 0) : 0;
        facts[i].cpu_ns += nodes[i].cpu_ns;
        facts[nodes[i].parent].cpu_ns += facts[i].cpu_ns;
        if (orphan && !facts[i].is_under_orphan && facts[i].cpu_ns >= most_ns[orphan]) {
            most_ns[orphan] = facts[i].cpu_ns;
            parents[orphan] = nodes[i].parent;
        }
    }
    for (size_t i = 1; i < count; i++)
        if (is_orphan(&nodes[i]))
            parents[i] = parents[pair_map_get(&orphans, nodes[i].address, 0)];
    free(most_ns);
    free(facts);
    pair_map_free(&orphans);
}

struct record_stacks record_stacks_open(struct gathered_stacks *stacks,
                                        const struct record_spots *spots)
{
    const struct recording *recording = spots->recording;
    size_t count = recording->stack_nodes.count;
    struct record_stacks record = { stacks, spots, .parents = allocate(count, sizeof(uint32_t)),
                                    .frames = allocate(count, sizeof(uint32_t)) };
    for (size_t i = 0; i < count; i++)
        record.parents[i] = recording->stack_nodes.at[i].parent;
    adopt_orphans(recording, record.parents);
    return record;
}

void record_stacks_close(struct record_stacks *record)
{
    free(record->parents);
    free(record->frames);
    free(record->pending.at);
}

static bool has_place(const struct stack_node *node)
{
    return node->kind == FRAME_CODE || node->kind == FRAME_BLAS_CALL;
}

static struct gathered_frame frame_under(struct record_stacks *record, uint32_t parent,
                                         const struct stack_node *node)
{
    struct gathered_stacks *stacks = record->stacks;
    const struct python_function *function =
        recording_python_function(record->spots->recording, node);
    struct gathered_frame frame = { parent, .runtimes = (uint8_t)node->runtimes,
                                    .kind = !node->kind ? FRAME_CUT_UNRECORDED
                                            : node->kind == FRAME_PYTHON && !function
                                                ? FRAME_GAP
                                                : (uint8_t)node->kind };
    frame.subject = function
                        ? python_frames_add(&stacks->python, function, stack_node_python_line(node),
                                            stacks->frames.at[parent].python)
                    : has_place(node) ? record_spots_at(record->spots, node->address)
                                      : node->kind == FRAME_TEAM && node->address;
    return frame;
}

/* A running process may have written a node's block after that of its parent was read. */
static uint32_t frame_of_node(struct record_stacks *record, uint32_t number)
{
    for (; number && !record->frames[number]; number = record->parents[number])
        *list_add(&record->pending) = number;
    uint32_t frame = number ? record->frames[number] : record->root;
    while (record->pending.count) {
        number = record->pending.at[--record->pending.count];
        const struct stack_node *node = &record->spots->recording->stack_nodes.at[number];
        record->frames[number] = frame = child_of(record->stacks, frame_under(record, frame, node));
    }
    return frame;
}

uint32_t record_stacks_of_sample(struct record_stacks *record, const struct sample *sample)
{
    if (recording_node(record->spots->recording, sample->stack))
        return frame_of_node(record, sample->stack);
    uint32_t cut = child_of(record->stacks,
                            (struct gathered_frame){ record->root, .kind = FRAME_CUT_UNRECORDED });
    return child_of(record->stacks,
                    (struct gathered_frame){ cut, record_spots_at(record->spots, sample->pc),
                                             .kind = FRAME_CODE });
}

/* What follows goes under the root of this thread's group. */
static void enter_group_of(struct record_stacks *record, size_t thread)
{
    struct gathered_stacks *stacks = record->stacks;
    enum grouping grouping = stacks->choice->grouping;
    if (grouping == BY_DEFAULT)
        return;
    char *name = grouping == BY_THREAD ? report_thread_label(stacks->report, thread)
                                       : groups_name_of(stacks->report, thread, grouping);
    if (grouping == BY_THREAD)
        string_append(&name, " %u", stacks->report->threads.at[thread].tid);
    if (record->root && !strcmp(name, stacks->groups.at[stacks->groups.count - 1])) {
        free(name);
        return;
    }
    record->root = child_of(
        stacks, (struct gathered_frame){ 0, (uint32_t)stacks->groups.count, .kind = FRAME_GROUP });
    *list_add(&stacks->groups) = name;
    memset(record->frames, 0, record->spots->recording->stack_nodes.count * sizeof *record->frames);
}

static bool is_chosen(const struct stack_choice *choice, const struct thread_report *thread)
{
    char *end = NULL;
    return !choice->thread || !strcmp(choice->thread, thread->name) ||
           (strtoul(choice->thread, &end, 10) == thread->tid && !*end);
}

static double chosen_share(const struct gathered_stacks *stacks, struct window own)
{
    struct window whole = stacks->report->window;
    double share = stacks->choice->windows.count ? 0 : window_share(own, whole);
    list_each (window, stacks->choice->windows)
        share += window_share(own, window_overlap(*window, whole));
    return share;
}

static bool takes_whole_processes(const struct gathered_stacks *stacks)
{
    const struct stack_choice *choice = stacks->choice;
    return !stacks->report->is_windowed && !choice->windows.count && !choice->thread &&
           (choice->grouping == BY_DEFAULT || choice->grouping == BY_RANK ||
            choice->grouping == BY_HOST);
}

static bool tree_has_more_samples(const struct recording *recording)
{
    uint64_t in_tree = 0, kept = 0;
    list_each (node, recording->stack_nodes)
        in_tree += node->samples;
    list_each (log, recording->threads)
        list_each (sample, log->samples)
            kept += !sample->is_in_tacho;
    return in_tree > kept;
}

static void add_to_spot(const struct record_spots *spots, uint64_t pc, double cpu_s, double samples)
{
    uint32_t index = record_spots_at(spots, pc);
    spots->spots->all.at[index].more_s += cpu_s;
    spots->spots->all.at[index].more_samples += samples;
}

static void add_charge(struct gathered_stacks *stacks, struct gathered_charge charge)
{
    uint64_t key = (uint64_t)charge.type << 32 | charge.call << 8 | charge.sums.kind;
    uint32_t number;
    if (charge.sums.seconds <= 0)
        return;
    if (pair_map_number(&stacks->charge_numbers, charge.frame, key, &number))
        *list_add(&stacks->charges) = charge;
    else
        charge_add(&stacks->charges.at[number - 1].sums, &charge.sums);
}

/* With its parts in the kernel. */
static void add_elapsed(struct gathered_stacks *stacks, uint32_t frame,
                        const struct stretch *stretch, double share)
{
    double elapsed = share * report_elapsed_share(stacks->report, stretch->window);
    double pacing = share * report_pacing_share(stacks->report, stretch->window);
    double cpu_s = tally_program_s(&stretch->tally);
    for (enum charge_type type = CHARGE_SYSTEM_CALL; type <= CHARGE_FAULTS; type++) {
        double seconds = type == CHARGE_FAULTS ? stretch->fault_s : stretch->system_call_s;
        add_charge(stacks, (struct gathered_charge){ frame, type,
                                                     .sums = { .seconds = seconds * share,
                                                               .elapsed_s = seconds * elapsed,
                                                               .pacing_s = seconds * pacing,
                                                               .calls = NAN } });
    }
    stacks->frames.at[frame].elapsed_s += cpu_s * elapsed;
    stacks->frames.at[frame].pacing_s +=
        fmax(cpu_s - stretch->fault_s - stretch->system_call_s, 0) * pacing;
}

static void add_sleeps(struct record_stacks *record, const struct thread_history *thread)
{
    const struct recording *recording = record->spots->recording;
    list_each (sleep, thread->sleeps) {
        double share = chosen_share(record->stacks, sleep->window);
        if (share <= 0 || !recording->process.times_waits)
            continue;
        struct charge sums = {
            .kind = sleep->kind,
            .seconds = sleep->seconds * share,
            .elapsed_s = sleep->elapsed_s * share /
                         window_share(sleep->window, record->stacks->report->window),
            .calls = sleep->is_estimate ? sleep->calls * share : sleep->calls,
            .is_unfinished = sleep->is_unfinished,
            .is_estimate = sleep->is_estimate,
        };
        uint32_t frame =
            frame_of_node(record, recording_node(recording, sleep->stack) ? sleep->stack : 0);
        add_charge(record->stacks,
                   (struct gathered_charge){ frame, CHARGE_SLEEP, sleep->call, sums });
        frame = child_of(record->stacks,
                         (struct gathered_frame){ frame, sleep->call, .kind = FRAME_SLEEP });
        record->stacks->frames.at[frame].elapsed_s += sums.elapsed_s;
    }
}

/* FLOPs of counters, and in a window those of counted code, are known only for the time between two
 * samples. They go to the next sample that is in arithmetic, or in code of an unknown kind. */
static void add_thread(struct record_stacks *record, const struct thread_history *thread,
                       bool tree_has_time)
{
    struct gathered_stacks *stacks = record->stacks;
    enum flops_mode mode = record->spots->recording->process.flops_mode;
    uint32_t computing = 0;
    double flops = 0;

    list_each (stretch, thread->stretches) {
        const struct tally *tally = &stretch->tally;
        double share = chosen_share(stacks, stretch->window),
               cpu_s = tally_program_s(tally) * share;
        double other_flops = (tally->flops - tally->code_flops) * share;
        stacks->blas_flops += mode == FLOPS_BLAS ? other_flops : 0;
        flops += (mode == FLOPS_BLAS ? 0 : other_flops) +
                 (stacks->report->is_windowed ? tally->code_flops * share : 0);
        if (!stretch->sample || cpu_s <= 0)
            continue;
        uint32_t index = record_stacks_of_sample(record, stretch->sample);
        add_elapsed(stacks, index, stretch, share);
        if (tree_has_time) {
            add_to_spot(record->spots, stretch->sample->pc, -cpu_s, -share);
        } else {
            stacks->frames.at[index].cpu_s += cpu_s;
            stacks->frames.at[index].samples += share;
        }
        bool may_compute = tally_arithmetic_s(tally) > 0 || tally_classed_s(tally) <= 0;
        if (may_compute && !(mode == FLOPS_BLAS && stretch->blas_share > 0)) {
            stacks->frames.at[computing = index].spread_flops += flops;
            flops = 0;
        }
    }
    stacks->frames.at[computing].spread_flops += computing ? flops : 0;
}

static void add_tree(struct record_stacks *record, bool has_time)
{
    const struct recording *recording = record->spots->recording;
    bool has_flops = recording->process.flops_mode == FLOPS_BLAS;
    for (uint32_t i = 1; i < recording->stack_nodes.count; i++) {
        const struct stack_node *node = &recording->stack_nodes.at[i];
        double cpu_s = has_time ? (double)node->cpu_ns / 1e9 : 0;
        double flops = has_flops ? (double)node->blas_flops : 0;
        if (cpu_s <= 0 && flops <= 0)
            continue;
        uint32_t index = frame_of_node(record, i);
        struct gathered_frame *frame = &record->stacks->frames.at[index];
        frame->cpu_s += cpu_s;
        frame->samples += has_time ? (double)node->samples : 0;
        frame->call_flops += flops;
        if (has_time && has_place(node))
            add_to_spot(record->spots, node->address, cpu_s, (double)node->samples);
    }
}

void stacks_gather(struct gathered_stacks *stacks, const struct record_spots *spots,
                   const struct history *history, const size_t *report_threads)
{
    const struct report *report = stacks->report;
    const struct process_report *process = &report->processes.at[report->processes.count - 1];
    if (stacks->choice->rank >= 0 && stacks->choice->rank != process->under_rank)
        return;
    struct record_stacks record = record_stacks_open(stacks, spots);
    bool is_whole = takes_whole_processes(stacks);
    bool tree_has_time = is_whole && tree_has_more_samples(history->recording);

    stacks->are_recorded |= history->recording->stack_nodes.count > 0;
    for (size_t i = 0; i < history->threads.count; i++)
        if (report_threads[i] != SIZE_MAX &&
            is_chosen(stacks->choice, &report->threads.at[report_threads[i]])) {
            enter_group_of(&record, report_threads[i]);
            add_thread(&record, &history->threads.at[i], tree_has_time);
            add_sleeps(&record, &history->threads.at[i]);
        }
    if (is_whole)
        add_tree(&record, tree_has_time);
    record_stacks_close(&record);
}
