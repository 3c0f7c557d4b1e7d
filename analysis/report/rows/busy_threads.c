#include "report/rows/busy_threads.h"

#include "report/survey/ranks.h"

#include <math.h>

static const double busy_share = 0.02; /* of the busiest thread's CPU time */
static const double crowd_share = 0.1; /* of all the work */

static bool stands_out(double cpu_s, double busiest_s)
{
    return cpu_s >= busy_share * busiest_s;
}

static bool only_launches(const struct process_report *process, double busiest_s)
{
    return ranks_is_wrapper(process->program) && process->row.tally.cpu_s < busiest_s / 2;
}

static bool is_in_crowd(const struct report *report, const struct thread_report *thread,
                        double busiest_s)
{
    return !thread->is_busy && !only_launches(&report->processes.at[thread->process], busiest_s);
}

/* Threads that are each too short-lived to stand out may together have done much of the work. */
static void mark_crowd(struct report *report, double busiest_s)
{
    const struct tally *all = &report->total.tally;
    struct tally crowd = { 0 };
    double threads = 0;
    list_each (thread, report->threads)
        if (is_in_crowd(report, thread, busiest_s)) {
            tally_add(&crowd, &thread->row.tally, 1);
            threads++;
        }
    if (tally_working_s(&crowd) <= crowd_share * tally_working_s(all) &&
        (crowd.flops <= crowd_share * all->flops || tally_flops_are_strays(&crowd)))
        return;
    list_each (thread, report->threads)
        if (is_in_crowd(report, thread, busiest_s))
            thread->is_busy = stands_out(thread->row.tally.cpu_s, crowd.cpu_s / threads);
}

void busy_threads_mark(struct report *report)
{
    double busiest_s = 0;
    list_each (thread, report->threads)
        busiest_s = fmax(busiest_s, thread->row.tally.cpu_s);
    list_each (thread, report->threads) {
        const struct process_report *process = &report->processes.at[thread->process];
        bool leads_rank = process->rank >= 0 && thread->tid == process->pid;
        thread->is_busy = leads_rank || (!only_launches(process, busiest_s) &&
                                         stands_out(thread->row.tally.cpu_s, busiest_s));
    }
    mark_crowd(report, busiest_s);
}
