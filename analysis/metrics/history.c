#include "metrics/history.h"

#include <math.h>

/* A thread that was off the CPU for longer than this, and for most of an interval, slept. */
static const double sleep_s = 0.025;
static const double instant_s = 1e-6, doubtful_weight = 0.01;

double history_time_of_ns(const struct history *history, uint64_t ns)
{
    return history->life.start_s +
           (double)(int64_t)(ns - history->recording->header->start.ns) / 1e9;
}

double history_time_of_ticks(const struct history *history, uint64_t ticks)
{
    const struct recording *recording = history->recording;
    double ns = (double)(int64_t)(ticks - recording->header->start.ticks) / recording->ticks_per_ns;
    return fmin(fmax(history->life.start_s + ns / 1e9, history->life.start_s), history->life.end_s);
}

struct window history_window_of_call(const struct history *history, const struct record_call *call)
{
    return (struct window){ history_time_of_ticks(history, call->start_ticks),
                            history_time_of_ticks(history, call->end_ticks) };
}

static void add_code_kind(struct tally *tally, struct code_facts code)
{
    if (code.kind >= CODE_KINDS)
        return;
    tally->kind_s[code.kind] = tally->cpu_s;
    tally->widest_bits = code.is_certain ? code.vector_bits : 0;
    /* Before the PC an instruction's prefix may be cut off, and addpd then reads as addps. */
    double vote = tally_arithmetic_s(tally) * (code.is_certain ? 1 : doubtful_weight);
    tally->single_lead_s = code.is_single ? vote : -vote;
}

void thread_history_add(struct thread_history *thread, const struct stretch *stretch)
{
    struct stretch *added = list_add(&thread->stretches);
    *added = *stretch;
    struct window *window = &added->window;
    *window = window_overlap(*window, thread->life);
    if (window_length(*window) < instant_s) {
        window->end_s =
            fmin(fmax(window->end_s, thread->life.start_s + instant_s), thread->life.end_s);
        window->start_s = fmax(window->end_s - instant_s, thread->life.start_s);
    }
}

/* A sample shows that the thread was running at the end of its interval. After the last sample it
 * is known to have been running at the start. The rest of a long interval was sleep, unless
 * the thread is one that queued a lot for its CPU. */
static void add_stretch(struct thread_history *thread, struct stretch *stretch)
{
    double wall_s = window_length(stretch->window), cpu_s = stretch->tally.cpu_s;
    if (stretch->tally.samples > 1 || wall_s < thread->queueing * (2 * cpu_s + sleep_s) ||
        cpu_s <= 0 || !thread->log->samples.count) {
        thread_history_add(thread, stretch);
        return;
    }
    struct stretch asleep = { .window = stretch->window };
    asleep.tally.flops_source = stretch->tally.flops_source;
    asleep.tally.unhalted_of_s = stretch->tally.unhalted_of_s * (1 - cpu_s / wall_s);
    stretch->tally.unhalted_of_s -= asleep.tally.unhalted_of_s;
    if (stretch->sample)
        asleep.window.end_s = stretch->window.start_s = stretch->window.end_s - cpu_s;
    else
        asleep.window.start_s = stretch->window.end_s = stretch->window.start_s + cpu_s;
    thread_history_add(thread, stretch->sample ? &asleep : stretch);
    thread_history_add(thread, stretch->sample ? stretch : &asleep);
}

static double share_of_samples(uint32_t part, double taken)
{
    return part < taken ? part / taken : 1;
}

static void build_thread(const struct history *history, struct thread_history *thread)
{
    static const struct record_sample none = { 0 };
    const struct record_thread *totals = thread->log->totals;
    const struct record_sample *before = &none;
    struct window window = { 0, thread->life.start_s };

    thread->queueing =
        queueing_factor((double)totals->wait_ns, (double)totals->reading[READING_CPU_NS]);
    list_reserve(&thread->stretches, thread->log->samples.count + 1);
    list_each (next, thread->log->samples) {
        const struct record_sample *sample = *next;
        double taken = sample->samples - before->samples;
        window = (struct window){ window.end_s, history_time_of_ns(history, sample->time.ns) };
        struct stretch stretch = {
            .window = window,
            .tally = interpret(&thread->interpreter, before == &none ? NULL : before->reading,
                               sample->reading, window_length(window)),
            .sample = sample,
            .calling_share =
                share_of_samples(sample->calling_samples - before->calling_samples, taken),
            .helping_share =
                share_of_samples(sample->helping_samples - before->helping_samples, taken),
            .short_blas_flops = (double)(sample->short_blas_flops - before->short_blas_flops),
        };
        stretch.tally.samples = taken;
        add_code_kind(&stretch.tally, sample_code(history->recording, sample));
        stretch.tally.counted_s =
            sample->flags & SAMPLE_COUNTED ? tally_arithmetic_s(&stretch.tally) : 0;
        stretch.tally.counting_s = sample->flags & SAMPLE_CROWDED ? stretch.tally.cpu_s : 0;
        add_stretch(thread, &stretch);
        before = sample;
    }

    window = (struct window){ window.end_s, thread->life.end_s };
    struct stretch rest = {
        .window = window,
        .tally = interpret(&thread->interpreter, before == &none ? NULL : before->reading,
                           totals->reading, window_length(window)),
        .short_blas_flops = (double)(totals->short_blas_flops - before->short_blas_flops),
    };
    rest.tally.samples = totals->samples - before->samples;
    add_stretch(thread, &rest);
    thread_history_sort(thread);
}

void history_build(struct history *history, const struct recording *recording,
                   uint64_t origin_unix_ns, bool flop_counters_are_dead)
{
    *history = (struct history){ .recording = recording };
    history->life.start_s =
        (double)(int64_t)(recording->header->start_unix_ns - origin_unix_ns) / 1e9;
    history->life.end_s = history_time_of_ns(history, recording->end_ns);
    list_each (log, recording->threads) {
        struct thread_history *thread = list_add(&history->threads);
        thread->log = log;
        thread->interpreter = interpreter_for(recording, log, flop_counters_are_dead);
        thread->life = (struct window){ history_time_of_ns(history, log->totals->start.ns),
                                        history_time_of_ns(history, log->totals->last.ns) };
        build_thread(history, thread);
    }
}

void history_free(struct history *history)
{
    list_each (thread, history->threads)
        free(thread->stretches.at);
    free(history->threads.at);
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct stretch *)a)->window.start_s,
                 ((const struct stretch *)b)->window.start_s);
}

void thread_history_sort(struct thread_history *thread)
{
    for (size_t i = 1; i < thread->stretches.count; i++)
        if (by_start(&thread->stretches.at[i - 1], &thread->stretches.at[i]) > 0) {
            list_sort(&thread->stretches, by_start);
            break;
        }
    double reach_s = -INFINITY;
    list_each (stretch, thread->stretches)
        stretch->reach_s = reach_s =
            stretch->window.end_s > reach_s ? stretch->window.end_s : reach_s;
}

static bool ends_before(const void *stretch, const void *time_s)
{
    return ((const struct stretch *)stretch)->reach_s < *(const double *)time_s;
}

size_t thread_history_seek(const struct thread_history *thread, double start_s)
{
    return list_count_before(&thread->stretches, &start_s, ends_before);
}

double stretch_share(const struct stretch *stretch, struct window window)
{
    struct window own = stretch->window;
    if (own.start_s >= window.start_s && own.end_s <= window.end_s)
        return 1;
    double shared = window_length(window_overlap(own, window));
    return shared > 0 ? shared / window_length(own) : 0;
}

struct tally thread_history_tally(const struct thread_history *thread, struct window window)
{
    struct tally sum = { 0 };
    for (size_t i = thread_history_seek(thread, window.start_s); i < thread->stretches.count; i++) {
        const struct stretch *stretch = &thread->stretches.at[i];
        if (stretch->window.start_s > window.end_s)
            break;
        double share = stretch_share(stretch, window);
        if (share > 0)
            tally_add(&sum, &stretch->tally, share);
    }
    return sum;
}

void thread_history_spread(const struct thread_history *thread, struct window window,
                           struct tally *bins, size_t count)
{
    double width_s = window_length(window) / (double)count;
    list_each (stretch, thread->stretches) {
        struct window inside = window_overlap(stretch->window, window);
        if (window_length(inside) <= 0)
            continue;
        for (size_t i = (size_t)((inside.start_s - window.start_s) / width_s); i < count; i++) {
            double start_s = window.start_s + (double)i * width_s;
            if (start_s >= inside.end_s)
                break;
            tally_add(&bins[i], &stretch->tally,
                      stretch_share(stretch, (struct window){ start_s, start_s + width_s }));
        }
    }
}
