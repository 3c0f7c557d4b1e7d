#include "findings/crowding.h"

#include "findings/codes.h"
#include "findings/verdicts.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static const double least_held_share = 0.25; /* of the CPU time, in threads that wait for a GIL */
static const double mostly = 0.5;
static const double least_part = 0.1; /* of the longest wait for the GIL, for a thread to count */

/* The threads of one process that wait for its GIL. */
struct turns {
    size_t threads;
    double cpu_s, gil_s;
    double most_cpu_s, most_gil_s; /* of one thread */
    unsigned cpus;
};

static struct turns turns_in(const struct report *report, const struct process_report *process)
{
    struct turns turns = { .cpus = process->cpus.allowed };
    size_t first = process->first_thread;
    for (size_t i = first; i < first + process->thread_count; i++)
        turns.most_gil_s = fmax(turns.most_gil_s, report->threads.at[i].gil_s);
    for (size_t i = first; i < first + process->thread_count; i++) {
        const struct thread_report *thread = &report->threads.at[i];
        double cpu_s = thread->row.tally.cpu_s;
        if (thread->gil_s <= least_part * turns.most_gil_s)
            continue;
        turns.threads++;
        turns.cpu_s += cpu_s;
        turns.gil_s += thread->gil_s;
        turns.most_cpu_s = fmax(turns.most_cpu_s, cpu_s);
    }
    return turns;
}

static bool are_held_up(struct turns turns)
{
    return turns.threads > 1 && waited_much(turns.gil_s, turns.cpu_s);
}

/* Such as ", most of all in count (work.py:8)". The caller frees it. */
static char *place_of_longest_wait(const struct stacks *stacks)
{
    const struct charge *longest = NULL;
    list_each (wait, stacks->waits)
        if (wait->kind == WAIT_GIL && wait->at.file &&
            (!longest || wait->seconds > longest->seconds))
            longest = wait;
    if (!longest)
        return string_copy("");
    char *name = display_name_fitted(stacks->tree.frames.at[longest->caller].label,
                                     NAME_IN_SENTENCE / 2),
         *place = string_format(", most of all in %s (%s:%d)", name, basename(longest->at.file),
                                longest->at.line);
    free(name);
    return place;
}

/* Without the GIL, the work would take as long as the busiest thread's, or as the CPUs allow. */
static void judge_gil(struct report *report)
{
    struct turns worst = { 0 };
    double held_s = 0;
    list_each (process, report->processes) {
        struct turns turns = turns_in(report, process);
        held_s += are_held_up(turns) ? turns.cpu_s : 0;
        worst = are_held_up(turns) && turns.gil_s > worst.gil_s ? turns : worst;
    }
    if (held_s < least_held_share * report->total.tally.cpu_s || !worst.threads)
        return;
    char *place = place_of_longest_wait(&report->stacks);
    findings_add(
        &report->findings, FINDING_GIL,
        "%zu threads took turns at Python's GIL, and waited for it %.0f%% of the time that "
        "they were ready to run%s. Use processes, or code that releases the GIL.",
        worst.threads, 100 * worst.gil_s / (worst.gil_s + worst.cpu_s), place);
    double cpus = worst.cpus * worst.cpu_s / held_s; /* its part, among processes like it */
    double least_s = fmax(worst.most_cpu_s, worst.cpu_s / fmax(cpus, 1));
    findings_cost(&report->findings, FINDING_GIL,
                  fmin(worst.cpu_s - least_s, worst.most_gil_s) / report->total.wall_s);
    free(place);
}

/* The processes that have a pool at work on the busiest one's CPUs, for much of its life. */
struct pools {
    size_t processes, threads;
    double cpu_s, wait_s;
};

static void add_pool(struct pools *pools, const struct report *report,
                     const struct process_report *process)
{
    struct pools own = { .processes = 1 };
    bool has_pool = false;
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct thread_report *thread = &report->threads.at[process->first_thread + i];
        if (!thread->row.has_peers || !thread->is_busy ||
            thread->row.wall_s < mostly * process->row.wall_s)
            continue;
        has_pool |= thread->is_in_pool;
        own.threads++;
        own.cpu_s += thread->row.tally.cpu_s;
        own.wait_s += fmax(thread->wait_s, 0);
    }
    if (has_pool)
        *pools = (struct pools){ pools->processes + 1, pools->threads + own.threads,
                                 pools->cpu_s + own.cpu_s, pools->wait_s + own.wait_s };
}

static void judge_pools(struct report *report)
{
    const struct process_report *busiest = report_busiest_process(report);
    const struct cpu_allowance *cpus = &busiest->cpus;
    struct pools pools = { 0 };
    list_each (process, report->processes)
        if (!strcmp(process->host, busiest->host) &&
            process->row.tally.cpu_s > busiest->row.tally.cpu_s * mostly / 2 &&
            !memcmp(process->cpus.mask, cpus->mask, sizeof cpus->mask) &&
            window_length(window_overlap(process->life, busiest->life)) >
                mostly * busiest->row.wall_s)
            add_pool(&pools, report, process);
    if (pools.processes < 2 || cpus->allowed < 2 || pools.threads <= cpus->allowed ||
        !waited_much(pools.wait_s, pools.cpu_s))
        return;
    findings_add(&report->findings, FINDING_CROWDED_POOLS,
                 "%zu processes each started a pool of BLAS or OpenMP threads: %zu threads on %u "
                 "CPUs, which waited for %.0f%% of the time that they were ready to run. Set "
                 "%s=%zu.",
                 pools.processes, pools.threads, cpus->allowed,
                 100 * pools.wait_s / (pools.wait_s + pools.cpu_s),
                 cpus->asked ? cpus->asked_by : "OMP_NUM_THREADS",
                 cpus->allowed > pools.processes ? cpus->allowed / pools.processes : 1);
    findings_cost(&report->findings, FINDING_CROWDED_POOLS,
                  elapsed_share(&report->elapsed, PART_QUEUED));
}

void crowding_judge(struct report *report)
{
    judge_gil(report);
    judge_pools(report);
}
