/* The run is cut into equal bins, and each votes for or against being part of a compute phase. We
 * choose the split that agrees best with the votes, after charging a price for each change of
 * phase. The price keeps a brief lull, such as a panel factorisation, inside its solve, and keeps a
 * lone sample from making a phase. */
#include "report/phases/phases.h"

#include "report/phases/phase_edges.h"
#include "report/phases/phase_votes.h"

#include <math.h>

enum { MAX_BINS = 16384, MAX_THREAD_BINS = 16000000 };

static const double narrowest_bin_s = 0.002;
static const double change_price_s = 0.04; /* so a phase or a gap lasts twice this */
static const double least_context_s = 30;
static const double edge_reach_s = 0.1;
static const double edge_flops_step = 4;
static const double shortest_phase_s = 1e-6;
static const double serial_cores = 1.3;

struct window phases_context(struct window window, double run_s)
{
    double reach_s = fmax(window_length(window), least_context_s);
    return (struct window){ fmax(window.start_s - reach_s, 0),
                            fmin(window.end_s + reach_s, run_s) };
}

size_t phases_bin_count(struct window window, size_t threads)
{
    double affordable = fmin(MAX_BINS, (double)MAX_THREAD_BINS / (double)threads);
    double count = fmin(affordable, window_length(window) / narrowest_bin_s);
    return (size_t)fmax(1, count / REPORT_BINS + 0.5) * REPORT_BINS;
}

/* The best path through two states, by dynamic programming. Returns the number of phases. */
static size_t best_split(const double *votes, size_t count, double price, bool *computes)
{
    bool(*came_by_change)[2] = allocate(count, sizeof *came_by_change);
    double score[2] = { 0, 0 };
    size_t phases = 1;

    for (size_t i = 0; i < count; i++) {
        double before[2] = { score[0], score[1] };
        for (int state = 0; state < 2; state++) {
            came_by_change[i][state] = before[!state] - price > before[state];
            score[state] = fmax(before[state], before[!state] - price) + (state ? votes[i] : 0);
        }
    }
    bool state = score[1] > score[0];
    for (size_t i = count; i--;) {
        computes[i] = state;
        phases += came_by_change[i][state];
        state ^= came_by_change[i][state];
    }
    free(came_by_change);
    return phases;
}

/* A bin that holds only the beginning or the end of a solve has few FLOPs, yet far more than the
 * set-up beside it. It joins the phase that holds the rest. */
static void include_partial_bins(bool *computes, const struct tally *bins, size_t count)
{
    for (size_t i = 1; i + 1 < count; i++)
        if (computes[i - 1] != computes[i + 1] &&
            bins[i].flops > edge_flops_step * bins[computes[i - 1] ? i + 1 : i - 1].flops)
            computes[i] = true;
}

/* Adds the part of a phase that lies in the report's window, unless only rounding put it there. */
static void add_phase(struct report *report, struct window whole_phase, bool computes)
{
    struct window window = window_overlap(whole_phase, report->window);
    if (window_length(window) < fmin(shortest_phase_s, window_length(report->window) / 2))
        return;
    struct phase_report *phase = list_add(&report->phases);
    phase->kind = computes ? PHASE_COMPUTE : PHASE_SERIAL;
    if (report->phases.count == 1)
        window.start_s = report->window.start_s;
    if (report->window.end_s - window.end_s < shortest_phase_s)
        window.end_s = report->window.end_s;
    phase->window = window;
    phase->row.wall_s = window_length(window);
}

void phases_find(struct report *report, struct window context, const struct tally *bins,
                 const uint64_t *code_pages, size_t count, size_t limit, double queueing)
{
    double width_s = window_length(context) / (double)count;
    if (window_length(report->window) <= 0)
        return;
    double *votes = phase_votes(bins, count, width_s, queueing), in_favour = 0;
    bool *computes = allocate(count, sizeof *computes);
    for (size_t i = 0; i < count; i++)
        in_favour += fmax(votes[i], 0);

    /* In a run with little arithmetic, a short solve must still be worth its two changes. */
    double full_price = change_price_s / width_s;
    double price = fmax(fmin(full_price, fmax(in_favour / 4, full_price / 5)), 1);
    while (best_split(votes, count, price, computes) > limit)
        price *= 2;
    phase_edges_extend(computes, code_pages, votes, count,
                       (size_t)fmin(edge_reach_s * queueing / width_s, (double)count));
    include_partial_bins(computes, bins, count);
    double start_s = context.start_s;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && computes[i + 1] == computes[i])
            continue;
        double end_s = i + 1 < count ? context.start_s + (double)(i + 1) * width_s : context.end_s;
        add_phase(report, (struct window){ start_s, end_s }, computes[i]);
        start_s = end_s;
    }
    free(votes);
    free(computes);
}

/* Threads at work, counting one that only lacked a CPU. */
static double working_threads(const struct report *report, const struct phase_report *phase)
{
    double count = 0;
    for (size_t i = 0; i < phase->members.count; i++) {
        struct thread_row part = report_phase_thread(report, phase, i);
        const struct thread_report *thread = &report->threads.at[part.thread];
        double queueing = queueing_factor(thread->wait_s, thread->row.tally.cpu_s);
        count += fmin(1, queueing * tally_working_s(&part.row.tally) / phase->row.wall_s);
    }
    return count;
}

void phases_name(struct report *report)
{
    list_each (phase, report->phases) {
        if (phase->kind == PHASE_COMPUTE)
            continue;
        double cores = working_threads(report, phase);
        phase->kind = cores < PHASE_IDLE_CORES ? PHASE_IDLE
                      : cores < serial_cores   ? PHASE_SERIAL
                                               : PHASE_PARALLEL;
    }
}
