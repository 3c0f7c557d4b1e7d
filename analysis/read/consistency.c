#include "read/consistency.h"

#define IMPOSSIBLE "it holds times or counts that cannot be true"

static const double longest_run_ns = 5 * 365 * 86400e9, slack_ns = 1e9;
static const double slowest_ticks_per_ns = 1e-3, fastest_ticks_per_ns = 20;

static bool is_during_run(const struct record_header *header, uint64_t ns)
{
    double age = (double)ns - (double)header->start.ns;
    return age > -slack_ns && age < longest_run_ns;
}

static bool never_falls(const uint64_t *before, const uint64_t *after, size_t words)
{
    for (size_t i = 0; i < words; i++)
        if (after[i] < before[i])
            return false;
    return true;
}

static bool follows(const struct record_sample *before, const struct record_sample *after,
                    size_t words)
{
    return after->time.ns >= before->time.ns && after->samples > before->samples &&
           after->short_blas_flops >= before->short_blas_flops &&
           after->calling_samples >= before->calling_samples &&
           after->helping_samples >= before->helping_samples &&
           never_falls(before->reading, after->reading, words);
}

static bool precedes_totals(const struct record_sample *sample, const struct record_thread *totals,
                            size_t words)
{
    return sample->time.ns <= totals->last.ns && sample->samples <= totals->samples &&
           sample->short_blas_flops <= totals->short_blas_flops &&
           never_falls(sample->reading, totals->reading, words);
}

static bool check_thread(const struct record_header *header, struct thread_log *log)
{
    const struct record_thread *totals = log->totals;
    size_t words = READING_EVENTS + header->event_count;
    double life_ns = (double)totals->last.ns - (double)totals->start.ns;

    if (life_ns < 0 || !is_during_run(header, totals->start.ns) ||
        !is_during_run(header, totals->last.ns) ||
        (double)totals->reading[READING_CPU_NS] > 1.1 * life_ns + slack_ns)
        return false;
    for (size_t i = 0; i < log->samples.count; i++) {
        const struct record_sample *sample = log->samples.at[i];
        if (i ? !follows(log->samples.at[i - 1], sample, words)
              : sample->time.ns < totals->start.ns || !sample->samples)
            return false;
        /* A running process may have added samples after we read its totals. */
        if (!precedes_totals(sample, totals, words)) {
            log->samples.count = i;
            return !header->checksum;
        }
    }
    return true;
}

const char *consistency_check(struct recording *recording)
{
    const struct record_header *header = recording->header;
    struct record_time latest = header->start;

    if (header->state != RECORD_RUNNING && header->end.ns > latest.ns)
        latest = header->end;
    if (!is_during_run(header, latest.ns) || header->opened.ns > header->start.ns ||
        !header->start_unix_ns || header->start_unix_ns > INT64_MAX)
        return IMPOSSIBLE;
    struct record_time anchor = latest;
    list_each (log, recording->threads) {
        if (!check_thread(header, log))
            return IMPOSSIBLE;
        latest = log->totals->last.ns > latest.ns ? log->totals->last : latest;
        /* Totals are rewritten in place, so only a sample's two clocks surely belong together. */
        if (log->samples.count && log->samples.at[log->samples.count - 1]->time.ns > anchor.ns)
            anchor = log->samples.at[log->samples.count - 1]->time;
    }
    recording->end_ns = latest.ns;
    if (anchor.ns == header->opened.ns)
        return recording->threads.count ? IMPOSSIBLE : NULL;
    recording->ticks_per_ns =
        (double)(anchor.ticks - header->opened.ticks) / (double)(anchor.ns - header->opened.ns);
    return recording->ticks_per_ns >= slowest_ticks_per_ns &&
                   recording->ticks_per_ns <= fastest_ticks_per_ns
               ? NULL
               : IMPOSSIBLE;
}
