#include "timeline/short_threads.h"

#include <math.h>

enum { LEAST_POOLED_SAMPLES = 5, LEAST_UNSEEN_INTERVALS = 2 };

static double interval_s(const struct history *history)
{
    return history->recording->process.interval_us / 1e6;
}

static bool is_short_lived(const struct history *history, const struct thread_history *thread)
{
    return reading_cpu_s(&thread->log->totals.reading) < interval_s(history);
}

/* Each sample weighs one second, however little of its thread's time came before it. */
static void add_samples(struct tally *mix, const struct thread_history *thread)
{
    list_each (stretch, thread->stretches)
        if (tally_classed_s(&stretch->tally) > 0)
            tally_add(mix, &stretch->tally, 1 / tally_classed_s(&stretch->tally));
}

static void class_unsampled_time(struct thread_history *thread, const struct tally *mix,
                                 double sample_s)
{
    list_each (stretch, thread->stretches) {
        struct tally *tally = &stretch->tally;
        if (stretch->sample || tally->cpu_s <= 0)
            continue;
        double scale = tally_program_s(tally) / tally_classed_s(mix);
        for (int kind = 0; kind < CODE_KINDS; kind++)
            tally->kind_s[kind] = mix->kind_s[kind] * scale;
        coverage_add(&tally->coverage, &mix->coverage, scale);
        tally->coverage.missed_samples = coverage_missed_s(&tally->coverage) / sample_s;
    }
}

/* When the first short-lived thread that ran counted code began, or -INFINITY if none did. */
static double code_found_s(const struct history *history)
{
    double found_s = INFINITY;
    list_each (thread, history->threads)
        if (is_short_lived(history, thread) && thread->log->totals.reading.code_flops)
            found_s = fmin(found_s, thread->life.start_s);
    return isfinite(found_s) && history->recording->process.flops_mode != FLOPS_COUNTERS
               ? found_s
               : -INFINITY;
}

/* Counters need no sample to see a thread's arithmetic. */
static bool is_unseen(const struct history *history, const struct thread_history *thread)
{
    const struct thread_log *log = thread->log;
    if (!is_short_lived(history, thread) || log->totals.samples || log->totals.reading.code_flops ||
        history->recording->process.flops_mode == FLOPS_COUNTERS)
        return false;
    list_each (credit, log->credits)
        if (credit->blas_flops)
            return false;
    return thread->interpreter.has_flops_source;
}

static void mark_unseen_time(struct history *history)
{
    double unseen_s = 0;
    list_each (thread, history->threads)
        unseen_s += is_unseen(history, thread) ? reading_cpu_s(&thread->log->totals.reading) : 0;
    if (unseen_s < LEAST_UNSEEN_INTERVALS * interval_s(history))
        return;
    list_each (thread, history->threads)
        if (is_unseen(history, thread))
            list_each (stretch, thread->stretches)
                stretch->tally.coverage.gap_s[GAP_UNSAMPLED] = tally_program_s(&stretch->tally);
}

void short_threads_account(struct history *history)
{
    struct tally pool = { 0 };
    list_each (thread, history->threads)
        if (is_short_lived(history, thread))
            add_samples(&pool, thread);
    if (tally_classed_s(&pool) < LEAST_POOLED_SAMPLES - 0.5) {
        mark_unseen_time(history);
        return;
    }
    /* Many threads may come and go before a sample finds their code. */
    double found_s = code_found_s(history);
    struct tally early = pool;
    early.coverage = (struct coverage){ .gap_s[GAP_NOT_YET_FOUND] = tally_arithmetic_s(&pool) };
    list_each (thread, history->threads) {
        struct tally own = { 0 };
        if (!is_short_lived(history, thread))
            continue;
        add_samples(&own, thread);
        bool is_early = thread->life.start_s < found_s && !thread->log->credits.count;
        class_unsampled_time(thread,
                             tally_classed_s(&own) > 0 ? &own
                             : is_early                ? &early
                                                       : &pool,
                             interval_s(history));
    }
}
