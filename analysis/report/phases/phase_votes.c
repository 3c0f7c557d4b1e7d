#include "report/phases/phase_votes.h"

#include "util/list.h"

#include <math.h>

static const double compute_level = 0.12;      /* of the high level */
static const double least_vector_share = 0.02; /* of CPU time; below it, scalar code counts too */
static const double sleep_vote = -0.5;         /* a stall is weaker evidence than other work */
static const double descheduled_vote = -0.001; /* it only keeps a stall at an edge outside */
static const double strongest_flops_vote = 3;

/* A density is the chance that a sample in the program's main loop lands on arithmetic. */
static const double solver_density = 0.65, least_loop_density = 0.1;
static const double lull_level = 0.25, steady_level = 0.65; /* of a loop's density */
static const double least_loop_samples = 8;

enum signal { SIGNAL_FLOPS, SIGNAL_VECTOR, SIGNAL_ARITHMETIC };

struct binned_run {
    const struct tally *bins;
    size_t count;
    double width_s, queueing;
    struct tally all;
    size_t next_sample; /* how many bins later a thread's next sample lies */
};

static double signal_of(const struct tally *bin, enum signal signal)
{
    if (signal == SIGNAL_FLOPS)
        return bin->flops;
    return signal == SIGNAL_VECTOR ? bin->kind_s[CODE_VECTOR] : tally_arithmetic_s(bin);
}

static bool is_stalled(const struct binned_run *run, const struct tally *bin)
{
    return tally_working_s(bin) < PHASE_IDLE_CORES * run->width_s / run->queueing;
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

/* A solver is known by its vector code, since its set-up has scalar arithmetic too. A loop that
 * has a few vector instructions among scalar ones is known by both. */
static enum signal sampled_signal(const struct binned_run *run)
{
    if (run->all.kind_s[CODE_VECTOR] <= least_vector_share * tally_working_s(&run->all))
        return SIGNAL_ARITHMETIC;
    bool is_mostly_scalar = share_that_follows(run, SIGNAL_VECTOR, SIGNAL_ARITHMETIC) >
                            2 * share_that_follows(run, SIGNAL_VECTOR, SIGNAL_VECTOR);
    return is_mostly_scalar ? SIGNAL_ARITHMETIC : SIGNAL_VECTOR;
}

/* Whether FLOPs were being counted during most of the sampled arithmetic. */
static bool count_follows_arithmetic(const struct binned_run *run)
{
    double counted_s = 0;
    for (size_t i = 0; i < run->count; i++)
        counted_s += run->bins[i].flops > 0 ? tally_arithmetic_s(&run->bins[i]) : 0;
    return run->all.flops > 0 && counted_s >= tally_arithmetic_s(&run->all) / 2;
}

/* Most loops are loads, stores and branches as much as arithmetic, so a sample that misses the
 * arithmetic says little. Its vote is such that a lull with a part of the loop's density breaks
 * even. Vector code that is dense, or comes in bursts, is a solver's: there a miss has a full vote.
 */
static double vote_of_missing_sample(const struct binned_run *run, enum signal signal)
{
    double density = share_that_follows(run, signal, signal);
    double hits = run->all.samples * ratio(signal_of(&run->all, signal), run->all.cpu_s);
    double mean_density = ratio(signal_of(&run->all, signal), tally_working_s(&run->all));
    bool is_solver = signal == SIGNAL_VECTOR &&
                     (density >= solver_density || mean_density < steady_level * density);
    bool is_loop = !is_solver && hits >= least_loop_samples && density >= least_loop_density;
    return is_loop ? -lull_level * density / (1 - lull_level * density) : -1;
}

/* A thread that sleeps has left its solve, but one that lacks a CPU has not. Only the total of the
 * threads' waiting is known. What the working bins have no room for was spent in the stalls. */
static double vote_of_stall(const struct binned_run *run)
{
    double waited_s = (run->queueing - 1) * run->all.cpu_s, stalled_s = 0;
    for (size_t i = 0; i < run->count; i++) {
        double cpus = run->bins[i].cpu_s / run->width_s;
        if (is_stalled(run, &run->bins[i]))
            stalled_s += run->width_s;
        else
            waited_s -= fmax(fmax(round(cpus), 1) - cpus, 0) * run->width_s;
    }
    double asleep = 1 - fmax(ratio(waited_s, stalled_s), 0);
    return fmin(asleep * sleep_vote / run->queueing, descheduled_vote);
}

static void add_votes(double *votes, const struct binned_run *run, enum signal signal)
{
    double level = high_level(run, signal), threshold = compute_level * level;
    if (signal == SIGNAL_FLOPS && level < STEADY_FLOPS_PER_S * run->width_s / run->queueing)
        return;
    /* Counted FLOPs are surer than a sample, which may land on arithmetic by chance. Their vote is
     * stronger, so a shorter burst of them is enough to make a phase. */
    double strongest = signal == SIGNAL_FLOPS ? strongest_flops_vote : 1;
    for (size_t i = 0; threshold > 0 && i < run->count; i++)
        votes[i] =
            fmax(votes[i], fmin(signal_of(&run->bins[i], signal) / threshold - 1, strongest));
}

double *phase_votes(const struct tally *bins, size_t count, double width_s, double queueing)
{
    struct binned_run run = {
        .bins = bins, .count = count, .width_s = width_s, .queueing = queueing
    };
    for (size_t i = 0; i < count; i++)
        tally_add(&run.all, &bins[i], 1);
    double sample_s = queueing * ratio(run.all.cpu_s, run.all.samples);
    run.next_sample = (size_t)fmin(sample_s / width_s + 2, (double)count);

    enum signal signal = sampled_signal(&run);
    bool is_counted = count_follows_arithmetic(&run);
    double working_vote = is_counted ? -1 : vote_of_missing_sample(&run, signal);
    double stalled_vote = vote_of_stall(&run), *votes = allocate(count, sizeof *votes);
    for (size_t i = 0; i < count; i++)
        votes[i] = is_stalled(&run, &bins[i]) ? stalled_vote : working_vote;
    add_votes(votes, &run, SIGNAL_FLOPS);
    /* BLAS hooks miss other arithmetic, and counted code misses the start, so with those the
     * samples vote too. Hardware counters miss nothing and need no such help. */
    if (!is_counted || (signal == SIGNAL_VECTOR && run.all.flops_source != FLOPS_BY_COUNTERS))
        add_votes(votes, &run, signal);
    /* On a crowded machine all work takes longer, so a bin's vote weighs as much as its work. */
    for (size_t i = 0; i < count; i++)
        votes[i] *= fmin(fmax(tally_working_s(&bins[i]) / width_s, 1 / queueing), 1);
    return votes;
}
