#include "read/unfinished.h"

/* A thread that runs can be without a sample for this long beyond its interval. */
enum { LONGEST_DELAY_NS = 50000000 };

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t last_sign_of_life(const struct thread_log *log)
{
    uint64_t latest_ns = later(log->totals.last_ns, log->totals.open_wait.start_ns);
    list_each (wait, log->waits)
        latest_ns = later(latest_ns, wait->end_ns);
    return latest_ns;
}

static void extend_thread(const struct recording *recording, struct thread_log *log)
{
    struct thread_totals *totals = &log->totals;
    struct recorded_wait open = totals->open_wait;
    uint64_t interval_ns = recording->process.interval_us * UINT64_C(1000);
    bool is_silent = interval_ns && !totals->missed_samples &&
                     recording->end_ns - totals->last_ns > interval_ns + LONGEST_DELAY_NS;

    totals->end_ns = open.start_ns || is_silent ? recording->end_ns : last_sign_of_life(log);
    open.end_ns = totals->end_ns;
    open.asleep_ns = open.end_ns - later(open.start_ns, totals->last_ns);
    open.is_unfinished = true;
    if (open.start_ns && open.asleep_ns)
        *list_add(&log->waits) = open;
}

void unfinished_extend(struct recording *recording)
{
    const struct process_facts *facts = &recording->process;
    if (facts->ending != ENDING_NONE)
        return;
    if (facts->killed_unix_ns > facts->start_unix_ns)
        recording->end_ns = later(recording->end_ns,
                                  facts->start_ns + (facts->killed_unix_ns - facts->start_unix_ns));
    list_each (log, recording->threads)
        recording->end_ns = later(recording->end_ns, last_sign_of_life(log));
    list_each (log, recording->threads)
        if (!log->totals.has_ended)
            extend_thread(recording, log);
}
