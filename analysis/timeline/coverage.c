#include "timeline/coverage.h"

#include "timeline/unfinished_calls.h"

#include <math.h>

enum { LEAST_POOLED_SAMPLES = 5, LEAST_UNSEEN_INTERVALS = 2 };

/* Samples can miss the short steps of a thread that queues this much and spins between them. */
static const double crowded_queueing = 1.3;
static const double working_flops_per_s = 1e8;
static const double hidden_share = 0.05;      /* of the time, that samples found in arithmetic */
static const double tuned_flops_per_s = 3e10; /* of a kernel that ran between two samples */

/* The samples around a region find most of its code. */
static const double enough_for_a_process = 100, enough_for_a_region = 3;

/* A BLAS call's FLOPs are recorded as it returns. This gives the start of a call that never did and
 * has no estimate, or INFINITY. */
static double unfinished_since_s(const struct history *history, const struct thread_history *thread)
{
    double since_s = INFINITY;
    list_each (credit, thread->log->credits)
        if (history->recording->regions.at[credit->region].is_blas &&
            !isnan(credit->open_since_s) && unfinished_call_flops(history, thread, credit) <= 0)
            since_s = fmin(since_s, history_time_of_offset(history, credit->open_since_s));
    return since_s;
}

static bool is_uncountable(const struct interpreter *interpreter, const struct sample *sample)
{
    const struct process_facts *facts = &interpreter->recording->process;
    return process_counts_code(facts) && !facts->code_kinds &&
           sample_code(interpreter->recording, sample).arithmetic_kinds & ARITHMETIC_16_BIT;
}

static bool rests_on_counters(const struct interpreter *interpreter, const struct sample *sample)
{
    return interpreter->recording->process.flops_mode == FLOPS_COUNTERS &&
           counters_cover(interpreter, sample);
}

static enum flops_gap gap_at(const struct interpreter *interpreter, const struct sample *sample)
{
    const struct process_facts *facts = &interpreter->recording->process;
    if (!interpreter->has_flops_source)
        return GAP_NO_SOURCE;
    if (is_uncountable(interpreter, sample))
        return GAP_UNCOUNTABLE;
    if (rests_on_counters(interpreter, sample))
        return GAP_COUNTERS_OFF;
    if (!process_counts_code(facts))
        return facts->flops_mode == FLOPS_BLAS ? GAP_OUTSIDE_BLAS : GAP_NO_EVENT;
    if (sample->is_left_alone)
        return GAP_LEFT_ALONE;
    if (sample->is_withdrawn)
        return GAP_WITHDRAWN;
    return interpreter->copying_failed ? GAP_COPYING_FAILED : GAP_NOT_YET_FOUND;
}

/* The share of a stretch's arithmetic that counters or counted code gave. */
static double counted_share(const struct interpreter *interpreter, const struct stretch *stretch)
{
    if (!interpreter->has_flops_source || is_uncountable(interpreter, stretch->sample))
        return 0;
    if (rests_on_counters(interpreter, stretch->sample))
        return 1 - stretch->tally.uncounted_s / stretch->tally.cpu_s;
    return stretch->sample->is_in_counted_code;
}

static void judge_stretch(struct stretch *stretch, const struct interpreter *interpreter,
                          bool call_is_unfinished)
{
    struct coverage *coverage = &stretch->tally.coverage;
    double arithmetic_s = tally_arithmetic_s(&stretch->tally);
    double in_blas = interpreter->flops_source == FLOPS_BY_BLAS ? stretch->blas_share : 0;
    double unfinished = call_is_unfinished ? in_blas : 0;
    double missed = (1 - counted_share(interpreter, stretch)) * (1 - in_blas);

    coverage->counted_s = arithmetic_s * (1 - unfinished - missed);
    coverage->gap_s[GAP_UNFINISHED_CALL] = arithmetic_s * unfinished;
    if (missed > 0)
        coverage->gap_s[gap_at(interpreter, stretch->sample)] = arithmetic_s * missed;
    coverage->missed_samples = stretch->tally.samples * (unfinished + missed);
}

/* A listed call's edges are known, so a stretch that begins inside one has no gap until the call
 * ends, whatever its sample found. Such a gap moves to a stretch of its own. */
static void keep_gaps_out_of_calls(const struct history *history, struct thread_history *thread)
{
    LIST(struct stretch) gaps = { 0 };
    size_t next_call = 0;
    list_each (stretch, thread->stretches) {
        struct stretch gap = { .window = stretch->window };
        for (; next_call < thread->log->calls.count; next_call++) {
            const struct call *call = &thread->log->calls.at[next_call];
            struct window open = history_window_of_call(history, call);
            if (open.end_s > stretch->window.end_s)
                break;
            if (call->is_outermost_blas && open.start_s <= stretch->window.start_s)
                gap.window.start_s = fmax(gap.window.start_s, open.end_s);
        }
        struct coverage *coverage = &stretch->tally.coverage;
        if (gap.window.start_s <= stretch->window.start_s || coverage_missed_s(coverage) <= 0 ||
            stretch->blas_share > 0)
            continue;
        coverage_add(&gap.tally.coverage, coverage, stretch_share(stretch, gap.window));
        *coverage = (struct coverage){ 0 };
        *list_add(&gaps) = gap;
    }
    list_each (gap, gaps)
        thread_history_add(thread, gap);
    thread_history_sort(thread);
    free(gaps.at);
}

/* A thread that shares its CPU gets it at a tick and is sampled at the next. If it does a short
 * step and then spins, samples hardly ever see the step, and its code is found late. So its
 * spinning before the first counted FLOP is taken to hide as much arithmetic as the time after it
 * had. */
static void judge_early_spinning(struct thread_history *thread)
{
    struct tally later = { 0 };
    size_t first = 0;
    if (thread->queueing < crowded_queueing)
        return;
    while (first < thread->stretches.count && thread->stretches.at[first].tally.code_flops <= 0)
        first++;
    for (size_t i = first; i < thread->stretches.count; i++)
        tally_add(&later, &thread->stretches.at[i].tally, 1);
    if (later.code_flops <= working_flops_per_s * later.cpu_s)
        return;
    for (size_t i = 0; i < first; i++) {
        struct tally *early = &thread->stretches.at[i].tally;
        if (early->kind_s[CODE_SPIN] <= 0)
            continue;
        early->coverage.gap_s[GAP_NOT_YET_FOUND] +=
            early->kind_s[CODE_SPIN] * tally_arithmetic_s(&later) / later.cpu_s;
        early->coverage.missed_samples += early->samples;
    }
}

/* The function that a sample is in, if that was ever counted doing arithmetic. */
static const struct counted_code *computing_code_of(const struct recording *recording,
                                                    const struct sample *sample)
{
    list_each (code, recording->counted_code)
        if (counted_code_contains(code, sample->pc) && work_flops(code->work) > 0)
            return code;
    return NULL;
}

static bool hides_its_arithmetic(const struct thread_history *thread)
{
    double flops = 0, cpu_s = 0, arithmetic_s = 0;
    list_each (stretch, thread->stretches)
        if (stretch->tally.code_flops > 0) {
            flops += stretch->tally.code_flops;
            cpu_s += stretch->tally.cpu_s;
            arithmetic_s += tally_arithmetic_s(&stretch->tally);
        }
    return flops > STEADY_FLOPS_PER_S * cpu_s && arithmetic_s < hidden_share * cpu_s;
}

/* Samples can miss nearly all of an interpreter's arithmetic, and so what it did before it was
 * found. All the time in such a thread's computing functions then stands for their arithmetic. */
static void judge_hidden_arithmetic(const struct recording *recording,
                                    struct thread_history *thread)
{
    if (thread->interpreter.flops_source == FLOPS_BY_COUNTERS || !hides_its_arithmetic(thread))
        return;
    list_each (stretch, thread->stretches) {
        struct tally *tally = &stretch->tally;
        if (!stretch->sample || stretch->blas_share > 0 || tally_arithmetic_s(tally) > 0)
            continue;
        const struct counted_code *code = computing_code_of(recording, stretch->sample);
        if (!code)
            continue;
        bool is_early = stretch->sample->time_ns < code->since_ns;
        *(is_early ? &tally->coverage.gap_s[GAP_NOT_YET_FOUND] : &tally->coverage.counted_s) =
            tally_program_s(tally);
        tally->coverage.missed_samples = is_early ? tally->samples : 0;
    }
}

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

/* Most threads that live for less than an interval get no sample, though together they may do all
 * the work. They are sampled in proportion to their time, so the samples that some got speak for
 * the others. If there are too few, the time of those that show no FLOPs is a gap in the count. */
static void account_short_threads(struct history *history)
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

void coverage_judge(struct history *history)
{
    double any_since_s = INFINITY;
    list_each (thread, history->threads)
        any_since_s = fmin(any_since_s, unfinished_since_s(history, thread));
    list_each (thread, history->threads) {
        double own_since_s = unfinished_since_s(history, thread);
        list_each (stretch, thread->stretches)
            if (stretch->sample && tally_arithmetic_s(&stretch->tally) > 0)
                judge_stretch(stretch, &thread->interpreter,
                              stretch->window.end_s >
                                  (stretch->calling_share > 0 ? own_since_s : any_since_s));
        judge_early_spinning(thread);
        judge_hidden_arithmetic(history->recording, thread);
        if (thread->interpreter.flops_source == FLOPS_BY_BLAS)
            keep_gaps_out_of_calls(history, thread);
    }
    account_short_threads(history);
}

static bool is_in_doubt(const struct history *history, const struct tally *tally, double enough)
{
    const struct process_facts *facts = &history->recording->process;
    return process_counts_code(facts) && facts->flops_mode != FLOPS_COUNTERS &&
           tally->samples < enough &&
           tally->flops < tuned_flops_per_s * tally->cpu_s / (tally->samples + 1);
}

void thin_sampling_mark(struct history *history)
{
    struct tally all = { 0 };
    list_each (thread, history->threads) {
        all.cpu_s += reading_cpu_s(&thread->log->totals.reading);
        all.samples += thread->log->totals.samples;
    }
    if (all.samples >= enough_for_a_process)
        return;
    list_each (thread, history->threads)
        all.flops += thread_history_tally(thread, thread->life).flops;
    history->has_few_samples = is_in_doubt(history, &all, enough_for_a_process);
    list_each (thread, history->threads)
        list_each (stretch, thread->stretches)
            stretch->tally.thinly_sampled_s = history->has_few_samples ? stretch->tally.cpu_s : 0;
}

bool thin_sampling_in_region(const struct history *history, const struct tally *region)
{
    return history->has_few_samples || is_in_doubt(history, region, enough_for_a_region);
}
