#include "report/rows/sleep.h"

#include <math.h>

static const double shortest_sleep_s = 0.001; /* less is the error of the difference */

static bool has_pool(const struct recording *recording)
{
    list_each (log, recording->threads)
        if (log->totals.is_in_pool)
            return true;
    return false;
}

static bool uses_openmp(const struct thread_log *log)
{
    list_each (sample, log->samples)
        if (sample->parallel_body || sample->is_in_openmp)
            return true;
    return false;
}

/* A thread that shares its CPU can slip between the kernel's ticks, and then one sample stands for
 * a long time. So this is the mean over its CPU time, and not over its samples. */
static double usual_sample_s(const struct thread_history *thread)
{
    double squares = 0;
    list_each (stretch, thread->stretches)
        squares += stretch->tally.cpu_s * stretch->tally.cpu_s;
    return ratio(squares, reading_cpu_s(&thread->log->totals.reading));
}

void sleep_account(struct report *report, const struct history *history,
                   const size_t *report_threads)
{
    const struct recording *recording = history->recording;
    struct process_report *process = &report->processes.at[report->processes.count - 1];
    bool is_pooled = has_pool(recording);
    if (!is_pooled && !(recording->process.runtimes & RUNTIME_MPI))
        return;
    for (size_t i = 0; i < recording->threads.count; i++) {
        const struct thread_log *log = &recording->threads.at[i];
        if (report_threads[i] == SIZE_MAX || !log->samples.count ||
            !(log->totals.is_in_pool || log->totals.tid == process->pid ||
              (is_pooled && uses_openmp(log))))
            continue;
        struct thread_report *thread = &report->threads.at[report_threads[i]];
        struct row *row = &thread->row;
        double ready_s = row->tally.cpu_s + fmax(thread->wait_s, 0) + fmax(thread->stolen_s, 0);
        thread->sample_s = (float)usual_sample_s(&history->threads.at[i]);
        row->has_peers = true;
        row->asleep_s =
            row->wall_s - ready_s > shortest_sleep_s ? (float)(row->wall_s - ready_s) : 0;
        row_add_sleep(&process->row, row);
        row_add_sleep(&report->total, row);
    }
}
