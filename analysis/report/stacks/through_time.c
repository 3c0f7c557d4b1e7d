#include "report/stacks/through_time.h"

#include <math.h>

enum { MAX_PARTS_OF_A_KIND = 12 };

static const double least_phase_share = 0.01; /* of the CPU time */

static bool has_part(const struct stacks *stacks, struct tree_part like)
{
    list_each (part, stacks->parts)
        if (part->kind == like.kind && part->index == like.index)
            return true;
    return false;
}

static void add_part(struct stacks *stacks, struct tree_part part, size_t first)
{
    if (stacks->parts.count - first < MAX_PARTS_OF_A_KIND && !has_part(stacks, part))
        *list_add(&stacks->parts) = part;
}

/* One alone would be the whole. Returns where the next kind begins. */
static size_t end_kind(struct stacks *stacks, size_t first)
{
    stacks->parts.count -= stacks->parts.count == first + 1;
    return stacks->parts.count;
}

static void add_phases(struct report *report)
{
    double *seconds = allocate(report->phases.count, sizeof *seconds);
    for (size_t i = 0; i < report->phases.count; i++) {
        double cpu_s = report->phases.at[i].row.tally.cpu_s;
        seconds[i] = cpu_s >= least_phase_share * report->total.tally.cpu_s ? cpu_s : NAN;
    }
    bool *is_main = mark_largest(seconds, report->phases.count, MAX_PARTS_OF_A_KIND);
    for (size_t i = 0; i < report->phases.count; i++)
        if (is_main[i])
            add_part(&report->stacks, (struct tree_part){ PART_OF_PHASE, i, NULL }, 0);
    free(is_main);
    free(seconds);
}

void stacks_through_time_begin(struct report *report)
{
    struct stacks *stacks = &report->stacks;
    if (!stacks->are_recorded)
        return;
    add_phases(report);
    size_t first = end_kind(stacks, 0), busy = 0;
    list_each (index, report->thread_order) {
        const struct thread_report *thread = &report->threads.at[*index];
        busy += thread->is_busy;
        if (thread->is_busy && report->processes.at[thread->process].rank >= 0)
            add_part(stacks, (struct tree_part){ PART_OF_RANK, thread->process, NULL }, first);
    }
    first = end_kind(stacks, first);
    list_each (index, report->thread_order)
        if (report->threads.at[*index].is_busy && busy > report->ranks)
            add_part(stacks, (struct tree_part){ PART_OF_THREAD, *index, NULL }, first);
    end_kind(stacks, first);
    list_each (part, stacks->parts)
        part->own_s = allocate(stacks->tree.nodes.count, sizeof *part->own_s);
    stacks->lacks_spans = busy > MAX_SPAN_THREADS;
}

static void add_to_parts(const struct report *report, size_t thread, const struct stretch *stretch,
                         uint32_t node)
{
    list_each (part, report->stacks.parts) {
        bool is_phase = part->kind == PART_OF_PHASE;
        if (is_phase ||
            part->index ==
                (part->kind == PART_OF_RANK ? report->threads.at[thread].process : thread))
            part->own_s[node] +=
                (float)(tally_program_s(&stretch->tally) *
                        stretch_share(stretch, is_phase ? report->phases.at[part->index].window
                                                        : report->window));
    }
}

/* A span is no longer than the one around it, so those that stay still nest. */
static void drop_shortest_spans(struct stacks *stacks)
{
    size_t count = stacks->spans.count, kept = 0;
    if (count <= MAX_STACK_SPANS)
        return;
    double *lengths = allocate(count, sizeof *lengths);
    for (size_t i = 0; i < count; i++)
        lengths[i] = window_length(stacks->spans.at[i].window);
    sort_numbers(lengths, count);
    list_each (span, stacks->spans)
        if (window_length(span->window) > lengths[count - MAX_STACK_SPANS - 1])
            stacks->spans.at[kept++] = *span;
    stacks->spans.count = kept;
    stacks->lacks_spans = true;
    free(lengths);
}

/* The spans of one thread that may yet go on, by their depth less one. */
struct open_spans {
    struct stacks *stacks;
    uint32_t thread;
    double end_s;
    LIST(struct stack_span) at;
};

/* Ends those that the node does not lie in. */
static void close_spans(struct open_spans *open, uint32_t node)
{
    for (; open->at.count; open->at.count--) {
        struct stack_span span = open->at.at[open->at.count - 1];
        if (node >= span.node && node < open->stacks->tree.nodes.at[span.node].end)
            break;
        span.window.end_s = open->end_s;
        *list_add(&open->stacks->spans) = span;
    }
    if (open->stacks->spans.count > 4 * MAX_STACK_SPANS)
        drop_shortest_spans(open->stacks);
}

static void add_to_spans(struct open_spans *open, struct window window, uint32_t node)
{
    const struct tree_node *nodes = open->stacks->tree.nodes.at;
    close_spans(open, window.start_s > open->end_s ? 0 : node);
    size_t known = open->at.count;
    double start_s = fmax(window.start_s, open->end_s);
    while (open->at.count < nodes[node].depth)
        (void)list_add(&open->at);
    for (; nodes[node].depth > known; node = nodes[node].parent)
        open->at.at[nodes[node].depth - 1] =
            (struct stack_span){ open->thread, node, { start_s, start_s } };
    open->end_s = fmax(window.end_s, start_s);
}

static void add_thread(struct report *report, struct record_stacks *record, size_t index,
                       const struct thread_history *history)
{
    const struct thread_report *thread = &report->threads.at[index];
    struct open_spans open = { &report->stacks, (uint32_t)index, .end_s = -INFINITY };
    list_each (stretch, history->stretches) {
        struct window window = window_overlap(stretch->window, report->window);
        if (!stretch->sample || tally_program_s(&stretch->tally) <= 0 || window_length(window) <= 0)
            continue;
        uint32_t frame = record_stacks_of_sample(record, stretch->sample);
        uint32_t node = record->stacks->frames.at[frame].node; /* 0 if the record has grown since */
        add_to_parts(report, index, stretch, node);
        if (thread->is_busy && thread->place < MAX_SPAN_THREADS)
            add_to_spans(&open, window, node);
    }
    close_spans(&open, 0);
    free(open.at.at);
}

void stacks_through_time_add(struct report *report, struct gathered_stacks *gathered,
                             const struct record_spots *spots, const struct history *history,
                             const size_t *report_threads)
{
    struct record_stacks record = record_stacks_open(gathered, spots);
    for (size_t i = 0; i < history->threads.count; i++)
        if (report_threads[i] != SIZE_MAX)
            add_thread(report, &record, report_threads[i], &history->threads.at[i]);
    record_stacks_close(&record);
}

static int outermost_first(const void *left, const void *right)
{
    const struct stack_span *a = left, *b = right;
    int order = a->thread != b->thread ? ORDER(a->thread, b->thread)
                                       : ORDER(a->window.start_s, b->window.start_s);
    return order ? order : ORDER(a->node, b->node);
}

void stacks_through_time_end(struct report *report)
{
    drop_shortest_spans(&report->stacks);
    list_sort(&report->stacks.spans, outermost_first);
}
