/* The method is a two-state segmentation, "compute" or not, solved as by Viterbi's algorithm.
 *
 * 1. Bin. The run is cut into equal bins, which sum all threads.
 * 2. Score. Idle workers spin, so the number of busy threads does not show when a program computes.
 *    Its arithmetic does. The signal is the FLOP count, or without one the sampled time in vector
 *    code, or in all arithmetic if most is scalar. A bin scores above 0 if its signal is over a
 *    fixed share of the run's high level, and down to -1 if it is under.
 * 3. Segment. We choose the bins that compute so as to get the highest sum of their scores, less a
 *    penalty for each change of state. The penalty keeps a short pause, such as a panel
 *    factorisation, inside its solve, and keeps a lone sample from making a phase.
 * 4. Extend. A solve begins and ends with work that has no arithmetic, such as swapping rows. That
 *    work is known by where it runs: in code that the solve uses, and the rest of the run does not.
 *
 * On a crowded machine everything takes longer by the queueing factor, so lengths are scaled by it.
 */
#include "report/phases/phases.h"

#include "util/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Binning. The first two limit the memory and the work, and the others the rows of the result. */
enum { MAX_BINS = 16384, MAX_THREAD_BINS = 16000000 };
enum { MAX_PHASES = 1001, MIN_PHASES = 7, MAX_PHASE_ROWS = 500000 };
static const double narrowest_bin_s = 0.002;
static const double least_context_s = 30; /* on either side of a window */

/* Scoring. */
static const double compute_level = 0.12;      /* of the high level: a bin there scores 0 */
static const double least_vector_share = 0.02; /* of CPU time; below it, scalar code counts too */
static const double idle_cores = 0.3;          /* with fewer threads at work, a bin is idle */
static const double sleep_score = -0.5;        /* an idle bin is weaker evidence than other work */
static const double queued_score = -0.001;     /* it only keeps an idle bin at an edge outside */
static const double least_stall_s = 0.04;      /* in user mode, beyond a sample's due time */
static const double longest_tick_s = 0.01;
/* A sample may land on arithmetic by chance, and scores at most 1. A count is firmer evidence, so
 * 30 ms of counted FLOPs make a phase, where samples need 80 ms. */
static const double top_flops_score = 3;

/* Scoring a sample that shows no arithmetic. A density is the chance that a sample in the program's
 * main loop does show some. */
static const double solver_density = 0.65;    /* vector code this dense is a solver's */
static const double steady_level = 0.65;      /* so is any whose mean is under this share of it */
static const double least_loop_density = 0.1; /* sparser arithmetic is no loop's */
static const double least_loop_samples = 8;   /* in arithmetic: fewer give no density */
static const double dip_level = 0.25;         /* of its density: a loop that keeps this goes on */

/* Segmenting and extending. */
static const double change_penalty_s = 0.04; /* so a phase or a pause lasts at least twice this */
static const double edge_reach_s = 0.1;      /* the most by which an edge is extended */
static const double edge_flops_step = 4;     /* times its neighbour's: a bin with part of a solve */
static const double shortest_phase_s = 1e-6; /* less is rounding */
static const double serial_cores = 1.3;      /* with more threads at work, a phase is parallel */

enum { PAGE_SHIFT = 12, PAGE_SLOTS = 1 << 16, IN_SOLVE = 1, ELSEWHERE = 2 };
enum signal { SIGNAL_FLOPS, SIGNAL_VECTOR, SIGNAL_ARITHMETIC };

struct binned_run {
    const struct tally *bins;
    const float *stalled_s;
    size_t count;
    double width_s, queueing;
    struct tally all;
    size_t next_sample; /* how many bins later a thread's next sample lies */
};

struct phase_finder phase_finder_begin(struct report *report, const struct survey *survey,
                                       bool is_coarse)
{
    struct window window = report->window;
    double reach_s = fmax(window_length(window), least_context_s);
    struct window context = { fmax(window.start_s - reach_s, 0),
                              fmin(window.end_s + reach_s, survey->length_s) };
    double threads = fmax((double)survey->threads, 1);
    double wanted =
        fmin(fmin(MAX_BINS, MAX_THREAD_BINS / threads), window_length(context) / narrowest_bin_s);
    size_t count = (size_t)fmax(1, wanted / REPORT_BINS + 0.5) * REPORT_BINS;
    size_t for_samples = (2 * survey->most_samples / REPORT_BINS + 1) * REPORT_BINS;

    count = is_coarse && count > for_samples ? for_samples : count;
    return (struct phase_finder){
        .report = report,
        .context = context,
        .bins = allocate(count, sizeof(struct tally)),
        .code_pages = allocate(count, sizeof(uint64_t)),
        .stalled_s = allocate(count, sizeof(float)),
        .count = count,
        .most_phases = (size_t)fmin(fmax(MAX_PHASE_ROWS / threads, MIN_PHASES), MAX_PHASES),
    };
}

/* When a hypervisor takes a CPU away, the kernel may bill that to the thread. No tick comes then.
 */
static bool is_stall(const struct history *history, const struct stretch *stretch)
{
    const struct tally *tally = &stretch->tally;
    double interval_s = fmax(history->recording->process.interval_us / 1e6, longest_tick_s);
    return tally->cpu_s - tally->system_s > tally->samples * interval_s + least_stall_s;
}

static void note_code(struct phase_finder *finder, const struct history *history,
                      const struct thread_history *thread)
{
    struct window window = finder->context;
    double width_s = window_length(window) / (double)finder->count;
    list_each (stretch, thread->stretches) {
        struct window inside = window_overlap(stretch->window, window);
        if (!stretch->sample || stretch->tally.kind_s[CODE_SPIN] > 0 || window_length(inside) <= 0)
            continue;
        double stalled_s = is_stall(history, stretch)
                               ? stretch->tally.cpu_s * width_s / window_length(stretch->window)
                               : 0;
        for (size_t i = (size_t)((inside.start_s - window.start_s) / width_s + 0.5);
             i < finder->count && window.start_s + ((double)i + 0.5) * width_s < inside.end_s;
             i++) {
            finder->code_pages[i] = stretch->sample->pc >> PAGE_SHIFT;
            finder->stalled_s[i] += (float)stalled_s;
        }
    }
}

void phase_finder_add(struct phase_finder *finder, const struct history *history)
{
    struct report *report = finder->report;
    list_each (thread, history->threads) {
        if (report->is_windowed)
            thread_history_spread(thread, report->window, report->bins, REPORT_BINS);
        thread_history_spread(thread, finder->context, finder->bins, finder->count);
        note_code(finder, history, thread);
        finder->ran_ns += (double)thread->log->totals.reading.cpu_ns;
        finder->queued_ns += (double)thread->log->totals.wait_ns;
    }
}

static double signal_of(const struct tally *bin, enum signal signal)
{
    if (signal == SIGNAL_FLOPS)
        return bin->flops;
    return signal == SIGNAL_VECTOR ? bin->kind_s[CODE_VECTOR] : tally_arithmetic_s(bin);
}

static bool is_idle(const struct binned_run *run, size_t bin)
{
    return tally_working_s(&run->bins[bin]) - run->stalled_s[bin] <
           idle_cores * run->width_s / run->queueing;
}

/* The level at or above which half of all the signal came. */
static double high_level(const struct binned_run *run, enum signal signal)
{
    double *values = allocate(run->count, sizeof *values), total = 0, level = 0;
    for (size_t i = 0; i < run->count; i++)
        total += values[i] = signal_of(&run->bins[i], signal);
    sort_numbers(values, run->count);
    double below = 0;
    for (size_t i = 0; i < run->count && below < total / 2; i++)
        below += level = values[i];
    free(values);
    return level;
}

/* Of the work done one sample after the first signal, the share that has the second.
 * Unlike an average over the run, it is not diluted by the time between solves. */
static double share_that_follows(const struct binned_run *run, enum signal first,
                                 enum signal second)
{
    double working = 0, signalling = 0;
    for (size_t i = 0; i + run->next_sample < run->count; i++) {
        const struct tally *next = &run->bins[i + run->next_sample];
        double weight = signal_of(&run->bins[i], first);
        working += weight * tally_working_s(next);
        signalling += weight * signal_of(next, second);
    }
    return ratio(signalling, working);
}

static double hits_of(const struct binned_run *run, enum signal signal)
{
    return run->all.samples * ratio(signal_of(&run->all, signal), run->all.cpu_s);
}

/* Whether the vector code is dense, or comes in bursts that chance does not explain. */
static bool has_solver(const struct binned_run *run)
{
    double density = share_that_follows(run, SIGNAL_VECTOR, SIGNAL_VECTOR);
    double mean_density = ratio(run->all.kind_s[CODE_VECTOR], tally_working_s(&run->all));
    double standard_error = sqrt(density * (1 - density) / hits_of(run, SIGNAL_VECTOR));
    return density >= solver_density ||
           mean_density < steady_level * (density - 2 * standard_error);
}

/* A solver is known by its vector code, since its set-up has scalar arithmetic too. A loop that
 * has vector instructions among scalar ones is known by both. */
static enum signal sampled_signal(const struct binned_run *run)
{
    if (run->all.kind_s[CODE_VECTOR] <= least_vector_share * tally_working_s(&run->all))
        return SIGNAL_ARITHMETIC;
    double vector = share_that_follows(run, SIGNAL_VECTOR, SIGNAL_VECTOR);
    double scalar = share_that_follows(run, SIGNAL_VECTOR, SIGNAL_ARITHMETIC) - vector;
    return scalar > (has_solver(run) ? vector : vector / 3) ? SIGNAL_ARITHMETIC : SIGNAL_VECTOR;
}

/* Whether FLOPs were being counted during most of the sampled arithmetic. */
static bool count_follows_arithmetic(const struct binned_run *run)
{
    double counted_s = 0;
    for (size_t i = 0; i < run->count; i++)
        counted_s += run->bins[i].flops > 0 ? tally_arithmetic_s(&run->bins[i]) : 0;
    return run->all.flops > 0 && counted_s >= tally_arithmetic_s(&run->all) / 2;
}

/* Most loops are loads, stores and branches as much as arithmetic, so there a sample that misses
 * the arithmetic says little. A hit scores 1. A miss scores -p / (1 - p), so that a stretch whose
 * share of hits is p = dip_level * density sums to 0. In a solver, a miss scores the full -1. */
static double score_of_miss(const struct binned_run *run, enum signal signal)
{
    double density = share_that_follows(run, signal, signal);
    bool is_loop = !(signal == SIGNAL_VECTOR && has_solver(run)) &&
                   hits_of(run, signal) >= least_loop_samples && density >= least_loop_density;
    return is_loop ? -dip_level * density / (1 - dip_level * density) : -1;
}

/* A thread that sleeps has left its solve, but one that lacks a CPU has not. Only the total of the
 * threads' waiting is known. What the working bins have no room for was spent in the idle ones. */
static double score_of_idle_bin(const struct binned_run *run)
{
    double waited_s = (run->queueing - 1) * run->all.cpu_s, idle_s = 0;
    for (size_t i = 0; i < run->count; i++) {
        double cpus = run->bins[i].cpu_s / run->width_s;
        if (is_idle(run, i))
            idle_s += run->width_s;
        else
            waited_s -= fmax(fmax(round(cpus), 1) - cpus, 0) * run->width_s;
    }
    double asleep = 1 - fmax(ratio(waited_s, idle_s), 0);
    return fmin(asleep * sleep_score / run->queueing, queued_score);
}

static void raise_scores(double *scores, const struct binned_run *run, enum signal signal)
{
    double level = high_level(run, signal), threshold = compute_level * level;
    if (signal == SIGNAL_FLOPS && level < STEADY_FLOPS_PER_S * run->width_s / run->queueing)
        return;
    double top = signal == SIGNAL_FLOPS ? top_flops_score : 1;
    for (size_t i = 0; threshold > 0 && i < run->count; i++)
        scores[i] = fmax(scores[i], fmin(signal_of(&run->bins[i], signal) / threshold - 1, top));
}

/* The caller frees them. */
static double *score_bins(const struct phase_finder *finder, double width_s, double queueing)
{
    const struct tally *bins = finder->bins;
    size_t count = finder->count;
    struct binned_run run = { bins, finder->stalled_s, count, width_s, .queueing = queueing };
    for (size_t i = 0; i < count; i++)
        tally_add(&run.all, &bins[i], 1);
    double sample_s = queueing * ratio(run.all.cpu_s, run.all.samples);
    run.next_sample = (size_t)fmin(sample_s / width_s + 2, (double)count);

    enum signal signal = sampled_signal(&run);
    bool is_counted = count_follows_arithmetic(&run);
    double working_score = is_counted ? -1 : score_of_miss(&run, signal);
    double idle_score = score_of_idle_bin(&run), *scores = allocate(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = is_idle(&run, i) ? idle_score : working_score;
    raise_scores(scores, &run, SIGNAL_FLOPS);
    /* BLAS hooks miss other arithmetic, and counted code misses the start, so with those the
     * samples score too. Hardware counters miss nothing and need no such help. */
    if (!is_counted || (signal == SIGNAL_VECTOR && run.all.flops_source != FLOPS_BY_COUNTERS))
        raise_scores(scores, &run, signal);
    /* On a crowded machine all work takes longer, so a bin's score weighs as much as its work. */
    for (size_t i = 0; i < count; i++)
        scores[i] *= fmin(fmax(tally_working_s(&bins[i]) / width_s, 1 / queueing), 1);
    return scores;
}

/* The best path through two states, by dynamic programming. Returns the number of phases. */
static size_t best_split(const double *scores, size_t count, double penalty, bool *computes)
{
    bool(*came_by_change)[2] = allocate(count, sizeof *came_by_change);
    double score[2] = { 0, 0 };
    size_t phases = 1;

    for (size_t i = 0; i < count; i++) {
        double before[2] = { score[0], score[1] };
        for (int state = 0; state < 2; state++) {
            came_by_change[i][state] = before[!state] - penalty > before[state];
            score[state] = fmax(before[state], before[!state] - penalty) + (state ? scores[i] : 0);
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

/* For each page, whether it ran in a compute phase, and whether it ran far from any. */
static uint8_t *classify_pages(const bool *computes, const uint64_t *pages, size_t count,
                               size_t reach)
{
    uint8_t *uses = allocate(PAGE_SLOTS, 1);
    for (size_t i = 0; i < count; i++) {
        size_t first = i > reach ? i - reach : 0, end = i + reach < count ? i + reach + 1 : count;
        if (pages[i] && computes[i])
            uses[pages[i] % PAGE_SLOTS] |= IN_SOLVE;
        else if (pages[i] && !memchr(computes + first, true, end - first))
            uses[pages[i] % PAGE_SLOTS] |= ELSEWHERE;
    }
    return uses;
}

/* Moves the edges of the compute phases outward, by at most `reach` bins. */
static void extend_edges(bool *computes, const uint64_t *pages, const double *scores, size_t count,
                         size_t reach)
{
    uint8_t *uses = classify_pages(computes, pages, count, reach);
    bool *before = memcpy(allocate(count, sizeof *before), computes, count * sizeof *before);

    /* Stepping down is adding SIZE_MAX, and a step past either end leaves the range. */
    for (size_t edge = 0; edge < count; edge++)
        for (int side = 0; before[edge] && side < 2; side++) {
            size_t step = side ? 1 : SIZE_MAX, at = edge + step, last_own = edge;
            for (size_t gone = 0; gone < reach && at < count && !before[at] &&
                                  !(uses[pages[at] % PAGE_SLOTS] & ELSEWHERE);
                 gone++, at += step)
                if (uses[pages[at] % PAGE_SLOTS] & IN_SOLVE || scores[at] > 0)
                    last_own = at;
            /* The edge moves only if the search met code that the rest of the run uses. Otherwise
             * nothing shows where the solve ends. */
            if (at >= count || before[at] || !(uses[pages[at] % PAGE_SLOTS] & ELSEWHERE))
                continue;
            for (; last_own != edge; last_own -= step)
                computes[last_own] = true;
        }
    free(before);
    free(uses);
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

static void find_phases(const struct phase_finder *finder)
{
    struct window context = finder->context;
    size_t count = finder->count;
    double width_s = window_length(context) / (double)count;
    double queueing = queueing_factor(finder->queued_ns, finder->ran_ns);
    double *scores = score_bins(finder, width_s, queueing), in_favour = 0;
    bool *computes = allocate(count, sizeof *computes);

    for (size_t i = 0; i < count; i++)
        in_favour += fmax(scores[i], 0);
    /* In a run with little arithmetic, a short solve must still be worth its two changes. */
    double full_penalty = change_penalty_s / width_s;
    double penalty = fmax(fmin(full_penalty, fmax(in_favour / 4, full_penalty / 5)), 1);
    while (best_split(scores, count, penalty, computes) > finder->most_phases)
        penalty *= 2;
    extend_edges(computes, finder->code_pages, scores, count,
                 (size_t)fmin(edge_reach_s * queueing / width_s, (double)count));
    include_partial_bins(computes, finder->bins, count);

    double start_s = context.start_s;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && computes[i + 1] == computes[i])
            continue;
        double end_s = i + 1 < count ? context.start_s + (double)(i + 1) * width_s : context.end_s;
        add_phase(finder->report, (struct window){ start_s, end_s }, computes[i]);
        start_s = end_s;
    }
    free(scores);
    free(computes);
}

void phase_finder_end(struct phase_finder *finder)
{
    struct report *report = finder->report;
    if (window_length(report->window) > 0)
        find_phases(finder);
    for (size_t i = 0; !report->is_windowed && i < finder->count; i++)
        tally_add(&report->bins[i * REPORT_BINS / finder->count], &finder->bins[i], 1);
    free(finder->bins);
    free(finder->code_pages);
    free(finder->stalled_s);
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
        phase->kind = cores < idle_cores     ? PHASE_IDLE
                      : cores < serial_cores ? PHASE_SERIAL
                                             : PHASE_PARALLEL;
    }
}
