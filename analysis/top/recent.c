#include "top/recent.h"

#include <math.h>
#include <string.h>

enum { MOST_SAMPLES = 24 }; /* of a thread: more would cost much, and tell little more */

struct cut {
    const struct recording *recording;
    uint64_t start_ns, end_ns;
    double start_s;  /* since the process started */
    uint64_t lag_ns; /* a running thread's totals are no older than this */
};

static uint64_t minus(uint64_t value, uint64_t earlier)
{
    return value > earlier ? value - earlier : 0;
}

static int by_thread(const void *left, const void *right)
{
    const struct thread_mark *a = left, *b = right;
    return a->totals.tid != b->totals.tid ? ORDER(a->totals.tid, b->totals.tid)
                                          : ORDER(a->totals.start_ns, b->totals.start_ns);
}

static struct marks marks_of(const struct recording *recording, uint64_t ns)
{
    struct marks marks = { .ns = ns };
    list_each (log, recording->threads) {
        struct thread_mark *mark = list_add(&marks.threads);
        mark->totals = log->totals;
        memcpy(mark->events, log->totals.reading.events,
               recording->process.event_count * sizeof *mark->events);
        list_each (credit, log->credits)
            if (recording->regions.at[credit->region].is_blas && !isnan(credit->open_since_s) &&
                (!mark->has_open_call || credit->open_since_s < mark->open_call.open_since_s)) {
                mark->open_call = *credit;
                mark->has_open_call = true;
            }
    }
    list_sort(&marks.threads, by_thread);
    return marks;
}

/* The events lie in the recording's own bytes, so they may be changed. */
static void cut_reading(const struct cut *cut, struct reading *reading,
                        const struct thread_mark *mark)
{
    uint64_t *words = (uint64_t *)reading, *events = (uint64_t *)reading->events;
    for (size_t i = 0; i < offsetof(struct reading, events) / sizeof *words; i++)
        words[i] = minus(words[i], ((const uint64_t *)&mark->totals.reading)[i]);
    for (size_t i = 0; i < cut->recording->process.event_count; i++)
        events[i] = minus(events[i], mark->events[i]);
}

/* A call that is not listed adds all its FLOPs to the short calls' as it returns, and in a long run
 * that can be a call of minutes. This gives those that it did before the cut. */
static double flops_before_cut(const struct cut *cut, const struct thread_log *log,
                               const struct thread_mark *mark)
{
    const struct credit *open = &mark->open_call;
    if (!mark->has_open_call)
        return 0;
    list_each (call, log->calls)
        if (call->is_outermost_blas && call->start_s < cut->start_s && call->end_s > cut->start_s)
            return 0;
    list_each (credit, log->credits)
        if (credit->region == open->region && credit->inside_s > open->inside_s)
            return (double)minus(credit->blas_flops, open->blas_flops) *
                   fmin(fmax(cut->start_s - open->open_since_s, 0) /
                            (credit->inside_s - open->inside_s),
                        1);
    return 0;
}

static void cut_calls(const struct cut *cut, struct thread_log *log)
{
    size_t kept = 0;
    list_each (call, log->calls) {
        if (call->end_s <= cut->start_s)
            continue;
        if (call->start_s < cut->start_s)
            call->blas_flops = (uint64_t)((double)call->blas_flops * (call->end_s - cut->start_s) /
                                          (call->end_s - call->start_s));
        call->start_s = fmax(call->start_s - cut->start_s, 0);
        call->end_s -= cut->start_s;
        log->calls.at[kept++] = *call;
    }
    log->calls.count = kept;
    list_each (credit, log->credits)
        credit->open_since_s -= cut->start_s;
}

/* Totals do not count the samples in BLAS calls, so the counts at a moment between two samples are
 * interpolated, and those after the last one extrapolated. */
static void estimate_blas_samples(const struct sample *a, const struct sample *b, struct sample *at)
{
    double part = ((double)at->samples - a->samples) / (b->samples - a->samples);
    at->calling_samples =
        a->calling_samples + (uint32_t)lround(part * (b->calling_samples - a->calling_samples));
    at->helping_samples =
        a->helping_samples + (uint32_t)lround(part * (b->helping_samples - a->helping_samples));
}

/* What a thread did after its last kept sample is taken to be more of the same. */
static void extend_last_sample(const struct cut *cut, struct thread_log *log)
{
    static const struct sample none;
    struct sample *last = &log->samples.at[log->samples.count - 1], extended = *last;
    extended.samples = log->totals.samples;
    extended.time_ns = log->totals.last_ns;
    extended.short_blas_flops = log->totals.short_blas_flops;
    extended.reading = log->totals.reading;
    extended.reading.events = memcpy((uint64_t *)last->reading.events, log->totals.reading.events,
                                     cut->recording->process.event_count * sizeof(uint64_t));
    estimate_blas_samples(log->samples.count > 1 ? last - 1 : &none, last, &extended);
    *last = extended;
}

static void cut_samples(const struct cut *cut, struct thread_log *log,
                        const struct thread_mark *mark)
{
    static const struct sample none;
    struct sample *samples = log->samples.at, origin = { .samples = mark->totals.samples };
    size_t first = 0, kept = 0, count = log->samples.count;

    while (first < count && samples[first].samples <= origin.samples)
        first++;
    if (first < count) {
        estimate_blas_samples(first ? &samples[first - 1] : &none, &samples[first], &origin);
        extend_last_sample(cut, log);
    }
    size_t stride = (count - first) / MOST_SAMPLES + 1;
    for (size_t i = first; i < count; i++) {
        if ((count - 1 - i) % stride)
            continue;
        struct sample *sample = &samples[kept++];
        *sample = samples[i];
        sample->samples -= origin.samples;
        sample->calling_samples = (uint32_t)minus(sample->calling_samples, origin.calling_samples);
        sample->helping_samples = (uint32_t)minus(sample->helping_samples, origin.helping_samples);
        cut_reading(cut, &sample->reading, mark);
    }
    log->samples.count = kept;
}

static void cut_totals(const struct cut *cut, struct thread_totals *totals,
                       const struct thread_mark *mark)
{
    const struct thread_totals *before = &mark->totals;
    totals->migrations = (uint32_t)minus(totals->migrations, before->migrations);
    totals->voluntary_switches = minus(totals->voluntary_switches, before->voluntary_switches);
    totals->involuntary_switches =
        minus(totals->involuntary_switches, before->involuntary_switches);
    totals->wait_ns = minus(totals->wait_ns, before->wait_ns);
    totals->stolen_ns = minus(totals->stolen_ns, before->stolen_ns);
    totals->system_ns = minus(totals->system_ns, before->system_ns);
    totals->samples = (uint32_t)minus(totals->samples, before->samples);
    cut_reading(cut, &totals->reading, mark);
}

/* Totals are as of a thread's last sample. So a running thread's counts span the time between two
 * samples, which is moved to begin with the cut. A sleeping thread's span the cut itself. */
static void cut_times(const struct cut *cut, struct thread_log *log, const struct thread_mark *mark)
{
    struct thread_totals *totals = &log->totals;
    uint64_t behind_ns = minus(cut->start_ns, mark->totals.last_ns);
    uint64_t shift_ns = behind_ns <= cut->lag_ns ? behind_ns : 0;
    bool is_asleep = !totals->has_ended && minus(cut->end_ns, totals->last_ns) > cut->lag_ns;

    totals->start_ns = totals->start_ns > cut->start_ns ? totals->start_ns : cut->start_ns;
    totals->last_ns = (is_asleep ? cut->end_ns : totals->last_ns) + shift_ns;
    totals->end_ns = totals->last_ns = totals->start_ns + minus(totals->last_ns, totals->start_ns);
    list_each (sample, log->samples)
        sample->time_ns = totals->start_ns + minus(sample->time_ns + shift_ns, totals->start_ns);
}

static void cut_thread(const struct cut *cut, struct thread_log *log,
                       const struct thread_mark *mark)
{
    uint64_t earlier_flops =
        mark->totals.short_blas_flops + (uint64_t)flops_before_cut(cut, log, mark);
    log->waits.count = 0;
    cut_calls(cut, log);
    cut_samples(cut, log, mark);
    list_each (sample, log->samples)
        sample->short_blas_flops = minus(sample->short_blas_flops, earlier_flops);
    log->totals.short_blas_flops = minus(log->totals.short_blas_flops, earlier_flops);
    cut_totals(cut, &log->totals, mark);
    cut_times(cut, log, mark);
}

/* Returns NULL if what the thread did within the cut cannot be told. */
static const struct thread_mark *mark_for(const struct cut *cut, const struct marks *marks,
                                          const struct thread_log *log)
{
    static const struct thread_mark unborn;
    const struct thread_mark key = { .totals = log->totals };
    const struct thread_mark *found =
        marks->threads.count
            ? bsearch(&key, marks->threads.at, marks->threads.count, sizeof key, by_thread)
            : NULL;
    return found ? found : log->totals.start_ns + cut->lag_ns >= cut->start_ns ? &unborn : NULL;
}

void recent_cut(struct recording *recording, struct marks *marks, uint64_t now_ns)
{
    enum { LONGEST_TICK_US = 10000 };
    struct process_facts *facts = &recording->process;
    struct marks next = marks_of(recording, now_ns);
    uint64_t age_ns = minus(marks->ns, facts->start_ns);
    struct cut cut = { recording, facts->start_ns + age_ns, now_ns, (double)age_ns / 1e9,
                       ((uint64_t)facts->interval_us + LONGEST_TICK_US) * 1000 };
    size_t kept = 0;

    recording->end_ns = cut.start_ns + minus(now_ns, cut.start_ns);
    list_each (log, recording->threads) {
        const struct thread_mark *mark = mark_for(&cut, marks, log);
        if (!mark) {
            thread_log_free(log);
            continue;
        }
        cut_thread(&cut, log, mark);
        recording->end_ns += minus(log->totals.last_ns, recording->end_ns);
        recording->threads.at[kept++] = *log;
    }
    recording->threads.count = kept;
    facts->start_ns += age_ns;
    facts->start_unix_ns += age_ns;
    free(marks->threads.at);
    *marks = next;
}
