#include "read/consistency.h"

#define IMPOSSIBLE "it holds times or counts that cannot be true"

static const double longest_run_ns = 5 * 365 * 86400e9, slack_ns = 1e9;
static const double slowest_ticks_per_ns = 1e-3, fastest_ticks_per_ns = 20;

static bool is_during_run(const struct process_facts *facts, uint64_t ns)
{
    double age = (double)ns - (double)facts->start_ns;
    return age > -slack_ns && age < longest_run_ns;
}

static bool no_count_falls(const uint64_t *before, const uint64_t *after, size_t count)
{
    bool falls = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        falls |= after[i] < before[i];
    return !falls;
}

static bool never_falls(const struct reading *before, const struct reading *after, size_t events)
{
    const size_t named = offsetof(struct reading, events) / sizeof(uint64_t);
    return no_count_falls((const uint64_t *)before, (const uint64_t *)after, named) &&
           no_count_falls(before->events, after->events, events);
}

static bool follows(const struct sample *before, const struct sample *after, size_t events)
{
    return after->time_ns >= before->time_ns && after->samples > before->samples &&
           after->short_blas_flops >= before->short_blas_flops &&
           after->calling_samples >= before->calling_samples &&
           after->helping_samples >= before->helping_samples &&
           never_falls(&before->reading, &after->reading, events);
}

static bool precedes_totals(const struct sample *sample, const struct thread_totals *totals,
                            size_t events)
{
    return sample->time_ns <= totals->last_ns && sample->samples <= totals->samples &&
           sample->short_blas_flops <= totals->short_blas_flops &&
           never_falls(&sample->reading, &totals->reading, events);
}

static bool is_possible(const struct process_facts *facts, const struct recorded_wait *wait)
{
    return is_during_run(facts, wait->start_ns) && is_during_run(facts, wait->end_ns) &&
           wait->start_ns <= wait->end_ns && (double)wait->asleep_ns < longest_run_ns;
}

static bool check_thread(const struct recording *recording, struct thread_log *log)
{
    const struct process_facts *facts = &recording->process;
    const struct thread_totals *totals = &log->totals;
    size_t events = facts->event_count;
    double life_ns = (double)totals->last_ns - (double)totals->start_ns;

    if (life_ns < 0 || !is_during_run(facts, totals->start_ns) ||
        !is_during_run(facts, totals->last_ns) ||
        (double)totals->reading.cpu_ns > 1.1 * life_ns + slack_ns)
        return false;
    if (totals->open_wait.start_ns && !is_during_run(facts, totals->open_wait.start_ns))
        return false;
    list_each (wait, log->waits)
        if (!is_possible(facts, wait))
            return false;
    for (size_t i = 0; i < log->samples.count; i++) {
        const struct sample *sample = &log->samples.at[i];
        if (i ? !follows(&log->samples.at[i - 1], sample, events)
              : sample->time_ns < totals->start_ns || !sample->samples)
            return false;
        /* A running process may have added samples after we read its totals. */
        if (!precedes_totals(sample, totals, events)) {
            log->samples.count = i;
            return !recording->checksum;
        }
    }
    return true;
}

const char *consistency_check(struct recording *recording, uint64_t exit_ns)
{
    const struct process_facts *facts = &recording->process;

    recording->end_ns = exit_ns > facts->start_ns ? exit_ns : facts->start_ns;
    if (!is_during_run(facts, recording->end_ns) || !facts->start_unix_ns ||
        facts->start_unix_ns > INT64_MAX ||
        (double)facts->killed_unix_ns - (double)facts->start_unix_ns > longest_run_ns)
        return IMPOSSIBLE;
    list_each (log, recording->threads) {
        if (!check_thread(recording, log))
            return IMPOSSIBLE;
        if (log->totals.last_ns > recording->end_ns)
            recording->end_ns = log->totals.last_ns;
    }
    return NULL;
}

const char *consistency_set_tick_rate(struct recording *recording, struct record_time opened,
                                      struct record_time latest)
{
    if (opened.ns > recording->process.start_ns)
        return IMPOSSIBLE;
    /* Totals are rewritten in place, so only a sample's two clocks surely belong together. */
    list_each (log, recording->threads) {
        const struct sample *last =
            log->samples.count ? &log->samples.at[log->samples.count - 1] : NULL;
        if (last && last->time_ns > latest.ns)
            latest = (struct record_time){ last->time_ticks, last->time_ns };
    }
    if (latest.ns == opened.ns)
        return recording->threads.count ? IMPOSSIBLE : NULL;
    recording->ticks_per_ns =
        (double)(latest.ticks - opened.ticks) / (double)(latest.ns - opened.ns);
    return recording->ticks_per_ns >= slowest_ticks_per_ns &&
                   recording->ticks_per_ns <= fastest_ticks_per_ns
               ? NULL
               : IMPOSSIBLE;
}
