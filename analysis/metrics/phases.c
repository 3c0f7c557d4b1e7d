/* Busy threads do not reveal a solve, since idle workers spin. Arithmetic does: its rate where
 * FLOPs were counted, and the CPU time sampled in vector code.
 *
 * Each bin votes for or against being part of a compute phase, by how its arithmetic compares with
 * the run's high level. The split is the one that agrees best with the votes when each change of
 * phase has a price, which keeps a panel factorisation in its solve and a stray sample out. */
#include "metrics/phases.h"

#include "metrics/phase_edges.h"

#include <math.h>

enum { MAX_BINS = 16384, MAX_THREAD_BINS = 16000000 };

static const double narrowest_bin_s = 0.002;
static const double compute_level = 0.12;      /* of the high level */
static const double change_price_s = 0.04;     /* so a phase or a gap lasts twice this */
static const double least_vector_share = 0.02; /* of CPU time; below it, scalar code counts too */
static const double idle_vote = -0.5;          /* a stall is weaker evidence than other work */
static const double edge_reach_s = 0.1;
static const double counted_vote = 3;
static const double idle_cores = 0.3, serial_cores = 1.3;

enum signal { SIGNAL_FLOPS, SIGNAL_VECTOR, SIGNAL_ARITHMETIC };

size_t phases_bin_count(struct window window, size_t threads)
{
    double affordable = fmin(MAX_BINS, (double)MAX_THREAD_BINS / (double)threads);
    double count = fmin(affordable, window_length(window) / narrowest_bin_s);
    return (size_t)fmax(1, count / TRACK_BINS + 0.5) * TRACK_BINS;
}

static double signal_of(const struct tally *bin, enum signal signal)
{
    if (signal == SIGNAL_FLOPS)
        return bin->flops;
    return signal == SIGNAL_VECTOR ? bin->kind_s[CODE_VECTOR] : tally_arithmetic_s(bin);
}

/* The level at or above which half of all the signal came. */
static double high_level(const struct tally *bins, size_t count, enum signal signal)
{
    double *values = allocate(count, sizeof *values), total = 0, level = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i] = signal_of(&bins[i], signal);
    sort_numbers(values, count);
    double below = 0;
    for (size_t i = 0; i < count && below < total / 2; i++)
        below += level = values[i];
    free(values);
    return level;
}

static void add_votes(double *votes, const struct tally *bins, size_t count, enum signal signal)
{
    double threshold = compute_level * high_level(bins, count, signal);
    /* A count is no stray sample, so a shorter burst of it makes a phase. */
    double strongest = signal == SIGNAL_FLOPS ? counted_vote : 1;
    for (size_t i = 0; threshold > 0 && i < count; i++)
        votes[i] = fmax(votes[i], fmin(signal_of(&bins[i], signal) / threshold - 1, strongest));
}

/* busy_s is the CPU time that one busy thread gets in a bin. */
static double *vote(const struct tally *bins, size_t count, double busy_s, double queueing)
{
    double *votes = allocate(count, sizeof *votes);
    struct tally all = { 0 };
    for (size_t i = 0; i < count; i++) {
        votes[i] = bins[i].cpu_s < idle_cores * busy_s ? idle_vote / queueing : -1;
        tally_add(&all, &bins[i], 1);
    }
    bool has_vectors = all.kind_s[CODE_VECTOR] > least_vector_share * tally_working_s(&all);
    bool counted = all.flops > 0;
    if (counted)
        add_votes(votes, bins, count, SIGNAL_FLOPS);
    /* Hooks see only BLAS, and counted code begins late; counters alone miss nothing. */
    if (has_vectors && (!counted || all.flops_source != FLOPS_BY_COUNTERS))
        add_votes(votes, bins, count, SIGNAL_VECTOR);
    else if (!counted)
        add_votes(votes, bins, count, SIGNAL_ARITHMETIC);
    return votes;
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

/* A BLAS call's edges are exact, so a bin with a sliver of one belongs with the rest of it. */
static void take_in_slivers(bool *computes, const struct tally *bins, size_t count)
{
    for (size_t i = 1; i + 1 < count; i++)
        if (bins[i].flops_source == FLOPS_BY_BLAS && bins[i].flops > 0 &&
            computes[i - 1] != computes[i + 1] && bins[computes[i - 1] ? i + 1 : i - 1].flops <= 0)
            computes[i] = true;
}

void phases_find(struct report *report, const struct tally *bins, const uint64_t *code_pages,
                 size_t count, size_t limit, double queueing)
{
    double length_s = window_length(report->window), width_s = length_s / (double)count;
    if (length_s <= 0)
        return;
    double *votes = vote(bins, count, width_s / queueing, queueing), in_favour = 0;
    bool *computes = allocate(count, sizeof *computes);
    for (size_t i = 0; i < count; i++)
        in_favour += fmax(votes[i], 0);

    /* In a run with little arithmetic, a short solve must still be worth its two changes. */
    double full_price = queueing * change_price_s / width_s;
    double price = fmax(fmin(full_price, fmax(in_favour / 4, full_price / 5)), 1);
    while (best_split(votes, count, price, computes) > limit)
        price *= 2;
    phase_edges_extend(computes, code_pages, votes, count,
                       (size_t)fmin(edge_reach_s * queueing / width_s, (double)count));
    take_in_slivers(computes, bins, count);
    for (size_t i = 0, first = 0; i < count; i++) {
        if (i + 1 < count && computes[i + 1] == computes[i])
            continue;
        double end_s = report->window.start_s + (double)(i + 1) * width_s;
        struct phase_report *phase = list_add(&report->phases);
        phase->kind = computes[i] ? PHASE_COMPUTE : PHASE_SERIAL;
        phase->window = (struct window){ report->window.start_s + (double)first * width_s,
                                         i + 1 < count ? end_s : report->window.end_s };
        phase->row.wall_s = window_length(phase->window);
        first = i + 1;
    }
    free(votes);
    free(computes);
}

/* Threads at work, counting one that only lacked a CPU. */
static double working_threads(const struct report *report, const struct phase_report *phase)
{
    double count = 0;
    list_each (part, phase->threads) {
        const struct thread_report *thread = &report->threads.at[part->thread];
        double queueing = queueing_factor(thread->wait_s, thread->row.tally.cpu_s);
        count += fmin(1, queueing * tally_working_s(&part->row.tally) / phase->row.wall_s);
    }
    return count;
}

void phases_name(struct report *report)
{
    list_each (phase, report->phases) {
        double cores = working_threads(report, phase);
        if (phase->kind != PHASE_COMPUTE)
            phase->kind = cores < idle_cores     ? PHASE_IDLE
                          : cores < serial_cores ? PHASE_SERIAL
                                                 : PHASE_PARALLEL;
    }
}
