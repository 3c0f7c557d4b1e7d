#include "findings/codes.h"
#include "findings/crowding.h"
#include "findings/few_cpus.h"
#include "findings/verdicts.h"

#include <math.h>
#include <string.h>

static const double least_cpu_s = 0.3;    /* a shorter run is mostly start-up */
static const double settled_cpu_s = 0.01; /* a thread with less has no CPU of its own to lose */
static const double much_lost = 0.1;      /* of the time, to a quota or to steal */
static const double pinned_share = 0.8;   /* of a thread's samples on one CPU */
static const double many_migrations_per_s = 20; /* of CPU time */
static const double mostly = 0.5;
static const double mostly_serial = 0.8; /* of the run, with one thread at work */
static const double serial_cores = 1.3;  /* fewer at work count as one */

static const double least_sleep = 0.05; /* of a thread's life; changing its affinity takes less */

struct busy_sums {
    double cpu_s, wait_s, stolen_s, migrations;
};

static double or_zero(double value)
{
    return isnan(value) ? 0 : value;
}

static bool has_settled(const struct thread_report *thread)
{
    return thread->row.tally.cpu_s >= settled_cpu_s;
}

/* A thread may wake on another CPU after any sleep, and pinning it would not end the sleep. */
static double migrations_at_work(const struct thread_report *thread)
{
    bool sleeps = thread->row.tally.asleep_s > least_sleep * thread->row.wall_s;
    return sleeps ? 0 : or_zero(thread->migrations);
}

static struct busy_sums sum_busy_threads(const struct report *report)
{
    struct busy_sums sums = { 0 };
    list_each (thread, report->threads)
        if (thread->is_busy) {
            sums.cpu_s += thread->row.tally.cpu_s;
            sums.wait_s += or_zero(thread->wait_s);
            sums.stolen_s += or_zero(thread->stolen_s);
            sums.migrations += has_settled(thread) ? migrations_at_work(thread) : 0;
        }
    return sums;
}

struct queued {
    const char *host;
    const struct thread_report *thread;
};

static int by_cpu(const struct queued *a, const struct queued *b)
{
    return a->thread->cpu != b->thread->cpu ? ORDER(a->thread->cpu, b->thread->cpu)
                                            : strcmp(a->host, b->host);
}

static int by_cpu_then_start(const void *left, const void *right)
{
    const struct queued *a = left, *b = right;
    return by_cpu(a, b) ? by_cpu(a, b) : ORDER(a->thread->life.start_s, b->thread->life.start_s);
}

static void judge_shared_cores(struct report *report)
{
    LIST(struct queued) queued = { 0 };
    list_each (thread, report->threads)
        if (thread->is_busy && has_settled(thread) && thread->cpu_share >= pinned_share &&
            waited_much(thread->wait_s, thread->row.tally.cpu_s))
            *list_add(&queued) =
                (struct queued){ report->processes.at[thread->process].host, thread };
    list_sort(&queued, by_cpu_then_start);
    for (size_t i = 1; i < queued.count; i++) {
        const struct thread_report *a = queued.at[i - 1].thread, *b = queued.at[i].thread;
        if (by_cpu(&queued.at[i - 1], &queued.at[i]) ||
            window_length(window_overlap(a->life, b->life)) < mostly * b->row.wall_s)
            continue;
        findings_add(&report->findings, FINDING_SHARED_CORE,
                     "Threads %u and %u took turns on CPU %u of %s. Give each its own core: "
                     "check taskset, OMP_PLACES and the launcher's binding.",
                     a->tid, b->tid, a->cpu, queued.at[i].host);
        break;
    }
    free(queued.at);
}

static void judge_scheduling(struct report *report, struct busy_sums sums)
{
    const struct process_report *process = report_busiest_process(report);
    double crowded_s = few_cpus_judge(report),
           queued = elapsed_share(&report->elapsed, PART_QUEUED);
    crowding_judge(report);
    /* A thread that wakes to find the GIL taken loses nothing by waiting for a CPU. */
    bool loses_by_queue = !findings_have(report->findings, FINDING_GIL) || queued > MUCH_WAITING;
    if (process->throttled_s > much_lost * process->row.wall_s)
        findings_add(&report->findings, FINDING_CGROUP_THROTTLED,
                     "Its cgroup was held to a CPU quota for %.2f s of a %.2f s %s. Raise the "
                     "CPU limit (cpu.max) of that group or one above it, or use fewer threads.",
                     process->throttled_s, process->row.wall_s, report_scope(report));
    if (waited_much(sums.wait_s, sums.cpu_s) && crowded_s <= mostly * sums.wait_s && loses_by_queue)
        findings_add(&report->findings, FINDING_RUN_QUEUE_WAIT,
                     "The threads waited %.2f s for a CPU, %.0f%% of the time that they were "
                     "ready to run. Look for other work on the node, or for more threads than "
                     "cores.",
                     sums.wait_s, 100 * sums.wait_s / (sums.wait_s + sums.cpu_s));
    if (sums.stolen_s > much_lost * (sums.stolen_s + sums.cpu_s))
        findings_add(&report->findings, FINDING_STEAL,
                     "The hypervisor or interrupts took %.2f s, %.0f%% of the threads' time on "
                     "a CPU. Ask for dedicated cores, or move to a quieter host.",
                     sums.stolen_s, 100 * sums.stolen_s / (sums.stolen_s + sums.cpu_s));
    if (crowded_s <= 0)
        judge_shared_cores(report);
    if (sums.migrations > many_migrations_per_s * sums.cpu_s)
        findings_add(&report->findings, FINDING_MIGRATING,
                     "The threads changed CPU %.0f times, %.0f times a second each, and lost "
                     "their caches. Pin them with OMP_PROC_BIND=true, taskset or the launcher.",
                     sums.migrations, sums.migrations / sums.cpu_s);

    findings_cost(&report->findings, FINDING_FEW_CPUS, queued);
    findings_cost(&report->findings, FINDING_CGROUP_THROTTLED, queued);
    findings_cost(&report->findings, FINDING_RUN_QUEUE_WAIT, queued);
    findings_cost(&report->findings, FINDING_SHARED_CORE, queued);
    findings_cost(&report->findings, FINDING_STEAL, elapsed_share(&report->elapsed, PART_STOLEN));
}

/* This applies only to a program that is parallel at some time, since a single-threaded program is
 * serial by design. So is a script whose only other threads are those of a library's pool. */
static void judge_serial(struct report *report)
{
    const struct process_report *process = report_busiest_process(report);
    double width_s = report->total.wall_s / REPORT_BINS, serial_s = 0, parallel_s = 0;
    size_t busy = 0;

    for (size_t i = 0; i < process->thread_count; i++) {
        const struct thread_report *thread = &report->threads.at[process->first_thread + i];
        busy += thread->is_busy && !(thread->is_in_pool &&
                                     report->stacks.python_s > mostly * report->total.tally.cpu_s);
    }
    for (size_t i = 0; i < REPORT_BINS; i++) {
        double cores = tally_working_s(&report->bins[i]) / width_s;
        serial_s += cores > mostly && cores < serial_cores ? width_s : 0;
        parallel_s += cores >= serial_cores ? width_s : 0;
    }
    if (busy > 1 && parallel_s > 0 && serial_s > mostly_serial * report->total.wall_s)
        findings_add(&report->findings, FINDING_MOSTLY_SERIAL,
                     "Only one thread worked for %.0f%% of the %s, so more cores cannot help "
                     "much. Use a larger problem, or judge the node by its compute phases.",
                     100 * serial_s / report->total.wall_s, report_scope(report));
}

/* Without this, the lack of a verdict would read as a clean bill of health. */
static void decline_to_judge(struct report *report)
{
    if (findings_have_verdict(report->findings))
        return;
    if (report->elapsed.part_s[PART_ASLEEP] > least_cpu_s)
        findings_add(
            &report->findings, FINDING_TOO_SHORT,
            "It ran too little to judge its clock and threads: that takes %.1f s of CPU time.",
            least_cpu_s);
    else
        findings_add(&report->findings, FINDING_TOO_SHORT,
                     "This is too short to judge: that takes %.1f s of CPU time. Run longer.",
                     least_cpu_s);
}

/* An I/O server is meant to wait. */
static double spinning_share(const struct report *report)
{
    struct tally sum = { 0 };
    list_each (process, report->processes)
        if (!process->is_side_rank)
            tally_add(&sum, &process->row.tally, 1);
    return tally_kind_share(&sum, CODE_SPIN);
}

void verdicts_on_lost_time(struct report *report)
{
    struct busy_sums sums = sum_busy_threads(report);
    double spinning = spinning_share(report);
    if (sums.cpu_s < least_cpu_s) {
        decline_to_judge(report);
        return;
    }
    judge_scheduling(report, sums);
    if (spinning > mostly)
        findings_add(&report->findings, FINDING_MOSTLY_SPINNING,
                     "%.0f%% of the CPU time was spent spinning: the cores look busy, but wait "
                     "for each other. Use fewer threads, or balance the work.",
                     100 * spinning);
    /* Threads that take turns on one CPU, or at a lock, look like one thread. */
    if (!waited_much(sums.wait_s, sums.cpu_s) &&
        !waited_much(report->elapsed.asleep_s[WAIT_LOCK], report->elapsed.part_s[PART_USER]))
        judge_serial(report);
}
