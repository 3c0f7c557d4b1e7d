#include "report/rows/busy_threads.h"

#include "report/survey/ranks.h"

#include <math.h>
#include <string.h>

static const double busy_share = 0.02;      /* of the busiest thread's CPU time */
static const double starting_s = 0.003;     /* what it takes to start a process */
static const double crowd_share = 0.1;      /* of all the work */
static const double least_arithmetic = 0.1; /* of the work of the program that has most */

static bool stands_out(double cpu_s, double busiest_s)
{
    return cpu_s >= busy_share * busiest_s;
}

static bool only_launches(const struct process_report *process, double busiest_s)
{
    return ranks_is_wrapper(process->program) && process->row.tally.cpu_s < busiest_s / 2;
}

/* Such as sleep(1), whose start stands out beside a program that hardly ran either. */
static bool only_sleeps(const struct thread_report *thread, double busiest_s)
{
    const struct tally *tally = &thread->row.tally;
    return tally->cpu_s < fmin(starting_s, busiest_s / 2) &&
           tally->cpu_s < busy_share * tally->asleep_s;
}

static bool is_in_crowd(const struct report *report, const struct thread_report *thread,
                        double busiest_s)
{
    return !thread->is_busy && !only_sleeps(thread, busiest_s) &&
           !only_launches(&report->processes.at[thread->process], busiest_s);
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

struct rank {
    struct process_report *process;
};

typedef LIST(struct rank) rank_list;

struct program {
    const struct rank *rank; /* one of its own, or NULL */
    double seconds;
};

static int by_code(const void *left, const void *right)
{
    return strcmp(((const struct rank *)left)->process->code,
                  ((const struct rank *)right)->process->code);
}

/* The ranks are in order of their code. */
static struct program program_with_most(rank_list ranks, double (*figure)(const struct tally *))
{
    struct program most = { 0 }, current = { 0 };
    list_each (rank, ranks) {
        if (!current.rank || by_code(current.rank, rank))
            current = (struct program){ rank, 0 };
        current.seconds += figure(&rank->process->row.tally);
        most = current.seconds > most.seconds ? current : most;
    }
    return most;
}

/* A launch can start several programs, such as a model and its I/O server. One that waits by
 * polling takes as much CPU time as any, so the main one is that with most arithmetic, or, where
 * there is little, with most work. */
static void mark_side_ranks(struct report *report)
{
    rank_list ranks = { 0 };
    list_each (process, report->processes)
        if (process->rank >= 0)
            list_add(&ranks)->process = process;
    list_sort(&ranks, by_code);

    struct program working = program_with_most(ranks, tally_working_s);
    struct program computing = program_with_most(ranks, tally_arithmetic_s);
    const struct rank *chosen =
        computing.seconds > least_arithmetic * working.seconds ? computing.rank : working.rank;
    list_each (rank, ranks)
        rank->process->is_side_rank = chosen && by_code(chosen, rank);
    free(ranks.at);
}

void busy_threads_mark(struct report *report)
{
    double busiest_s = 0;
    list_each (thread, report->threads)
        busiest_s = fmax(busiest_s, thread->row.tally.cpu_s);
    list_each (thread, report->threads) {
        const struct process_report *process = &report->processes.at[thread->process];
        bool leads_rank = process->rank >= 0 && thread->tid == process->pid;
        thread->is_busy =
            leads_rank || (!only_launches(process, busiest_s) && !only_sleeps(thread, busiest_s) &&
                           stands_out(thread->row.tally.cpu_s, busiest_s));
    }
    mark_crowd(report, busiest_s);
    mark_side_ranks(report);
}
