#include "findings/few_cpus.h"

#include "findings/codes.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* Of the CPU time, and in seconds: both the excess and the wait of crowded threads are over these.
 */
static const double much_excess = 0.2, least_excess_s = 0.05;
/* Using exactly half of an allocation passes, since a batch system may count two CPUs to a core. */
static const double mostly = 0.5;

#define WIDEN "Widen taskset, the cpuset or the launcher's binding"

struct worker {
    const struct process_report *process;
    const struct thread_report *thread;
};

/* Busy threads that lie together in the sorted list. */
struct team {
    const struct worker *first, *end;
};

/* What a team wanted of its CPUs. */
struct demand {
    const struct process_report *process; /* that of its busiest thread */
    double cpu_s, wait_s;
    double most_threads; /* alive at once */
    double excess_s;     /* the time that threads were ready for, beyond what its CPUs could give */
    bool is_confined;
};

struct change {
    double time_s, threads, ready;
};

typedef int order_fn(const void *, const void *);

static int by_host(const void *left, const void *right)
{
    const struct worker *a = left, *b = right;
    return strcmp(a->process->host, b->process->host);
}

static int by_host_then_cpus(const void *left, const void *right)
{
    const struct worker *a = left, *b = right;
    int order = by_host(a, b);
    return order
               ? order
               : memcmp(a->process->cpus.mask, b->process->cpus.mask, sizeof a->process->cpus.mask);
}

/* Takes the leading workers that are alike in this order. */
static struct team take_team(struct team *rest, order_fn *order)
{
    const struct worker *first = rest->first;
    while (rest->first < rest->end && !order(first, rest->first))
        rest->first++;
    return (struct team){ first, rest->first };
}

static bool allows(const struct cpu_allowance *cpus, uint32_t cpu)
{
    return cpus->mask[cpu % CPU_MASK_BITS / 64] >> cpu % 64 & 1;
}

/* A process that was killed never counted its machine's CPUs, and may have been confined. */
static bool is_confined(const struct worker *worker)
{
    const struct cpu_allowance *cpus = &worker->process->cpus;
    return (!cpus->online || cpus->allowed < cpus->online) && allows(cpus, worker->thread->cpu);
}

static int by_time_with_ends_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return a->time_s != b->time_s ? ORDER(a->time_s, b->time_s) : ORDER(a->threads, b->threads);
}

/* A thread's time on a CPU or waiting for one is taken to be spread evenly over its life. */
static struct demand demand_of(struct team team)
{
    struct demand demand = { .is_confined = true };
    const struct worker *busiest = team.first;
    LIST(struct change) changes = { 0 };

    for (const struct worker *worker = team.first; worker < team.end; worker++) {
        const struct thread_report *thread = worker->thread;
        double cpu_s = thread->row.tally.cpu_s, wait_s = fmax(thread->wait_s, 0);
        double ready = fmin(ratio(cpu_s + wait_s, thread->row.wall_s), 1);
        *list_add(&changes) = (struct change){ thread->life.start_s, 1, ready };
        *list_add(&changes) = (struct change){ thread->life.end_s, -1, -ready };
        demand.cpu_s += cpu_s;
        demand.wait_s += wait_s;
        demand.is_confined &= is_confined(worker);
        busiest = cpu_s > busiest->thread->row.tally.cpu_s ? worker : busiest;
    }
    demand.process = busiest->process;
    list_sort(&changes, by_time_with_ends_first);
    struct change now = { 0 };
    list_each (change, changes) {
        demand.excess_s +=
            fmax(now.ready - demand.process->cpus.allowed, 0) * (change->time_s - now.time_s);
        now = (struct change){ change->time_s, now.threads + change->threads,
                               now.ready + change->ready };
        demand.most_threads = fmax(demand.most_threads, now.threads);
    }
    free(changes.at);
    return demand;
}

/* Such as "2 CPUs (0,4) of node1's 48". The caller frees it. */
static char *describe_cpus(const struct process_report *process)
{
    enum { MOST_RANGES = 4 };
    const struct cpu_allowance *cpus = &process->cpus;
    char *text = string_format("%u CPU%s (", cpus->allowed, cpus->allowed == 1 ? "" : "s");
    unsigned ranges = 0;

    for (uint32_t cpu = 0; cpu < CPU_MASK_BITS && ranges <= MOST_RANGES; cpu++) {
        uint32_t first = cpu;
        if (!allows(cpus, cpu))
            continue;
        while (cpu + 1 < CPU_MASK_BITS && allows(cpus, cpu + 1))
            cpu++;
        if (ranges++ == MOST_RANGES)
            string_append(&text, ",...");
        else
            string_append(&text, "%s%u", ranges > 1 ? "," : "", first);
        if (cpu > first && ranges <= MOST_RANGES)
            string_append(&text, "-%u", cpu);
    }
    string_append(&text, ") of %s", process->host);
    if (cpus->online)
        string_append(&text, "'s %u", cpus->online);
    return text;
}

typedef LIST(struct demand) demand_list;

static bool is_crowded(const struct demand *demand)
{
    double much_s = fmax(much_excess * demand->cpu_s, least_excess_s);
    return demand->is_confined && demand->excess_s > much_s && demand->wait_s > much_s;
}

/* Returns the wait of the threads that were crowded, which is 0 without a verdict. */
static double judge_threads_run(struct report *report, demand_list demands)
{
    struct demand worst = { 0 };
    double wait_s = 0;
    size_t teams = 0;

    list_each (demand, demands) {
        if (!is_crowded(demand))
            continue;
        worst = demand->excess_s > worst.excess_s ? *demand : worst;
        wait_s += demand->wait_s;
        teams++;
    }
    if (!worst.process)
        return 0;
    char *cpus = describe_cpus(worst.process), *others = string_copy("");
    if (teams > 1)
        string_append(&others, " In all, %zu sets of CPUs were crowded.", teams);
    findings_add(&report->findings, FINDING_FEW_CPUS,
                 "%.0f threads had only %s, and waited for %.0f%% of the time that they were ready "
                 "to run.%s " WIDEN ", or run fewer threads.",
                 worst.most_threads, cpus, 100 * worst.wait_s / (worst.wait_s + worst.cpu_s),
                 others);
    free(cpus);
    free(others);
    return wait_s;
}

static bool judge_threads_asked(struct report *report, demand_list demands)
{
    const struct process_report *denied = NULL;
    double denied_s = 0, all_s = 0;

    list_each (demand, demands) {
        all_s += demand->cpu_s;
        if (demand->is_confined && demand->process->cpus.asked > demand->process->cpus.allowed) {
            denied = denied ? denied : demand->process;
            denied_s += demand->cpu_s;
        }
    }
    if (!denied || denied_s <= mostly * all_s)
        return false;
    char *cpus = describe_cpus(denied);
    findings_add(&report->findings, FINDING_FEW_CPUS,
                 "%s asks for %u threads, but %s had only %s. " WIDEN ", or ask for fewer.",
                 denied->cpus.asked_by, denied->cpus.asked, denied->program, cpus);
    free(cpus);
    return true;
}

static bool judge_allocation(struct report *report, struct team all)
{
    const char *variable = NULL;
    double used = 0, allocated = 0;

    while (all.first < all.end) {
        struct demand demand = demand_of(take_team(&all, by_host));
        const struct cpu_allowance *cpus = &demand.process->cpus;
        variable = cpus->allocated ? cpus->allocated_by : variable;
        allocated += cpus->allocated;
        used += fmin(demand.most_threads, cpus->allocated);
    }
    if (!variable || used >= mostly * allocated)
        return false;
    findings_add(&report->findings, FINDING_FEW_CPUS,
                 "The recorded processes used at most %.0f of the job's %.0f CPUs (%s). Start more "
                 "ranks or threads, check the launcher's binding, or ask for fewer CPUs.",
                 used, allocated, variable);
    return true;
}

/* Launchers pin their ranks, and batch systems confine a job to its allocation, as a rule. */
static void note_pinning(struct report *report, struct team all)
{
    const struct process_report *process = report_busiest_process(report);
    const struct cpu_allowance *cpus = &process->cpus;
    if (!cpus->online || !cpus->allowed || cpus->allowed >= cpus->online ||
        process->under_rank >= 0 || (cpus->allocated && cpus->allowed >= cpus->allocated))
        return;
    for (const struct worker *worker = all.first; worker < all.end; worker++)
        if (worker->process == process && !is_confined(worker))
            return;
    char *text = describe_cpus(process);
    findings_add(&report->findings, FINDING_PINNED,
                 "%s had only %s. If it can use more, widen taskset or the cpuset.",
                 process->program, text);
    free(text);
}

double few_cpus_judge(struct report *report)
{
    LIST(struct worker) workers = { 0 };
    list_each (thread, report->threads)
        if (thread->is_busy && thread->row.wall_s > 0)
            *list_add(&workers) = (struct worker){ &report->processes.at[thread->process], thread };
    if (!workers.count)
        return 0;
    list_sort(&workers, by_host_then_cpus);

    struct team all = { workers.at, workers.at + workers.count };
    demand_list demands = { 0 };
    for (struct team rest = all; rest.first < rest.end;)
        *list_add(&demands) = demand_of(take_team(&rest, by_host_then_cpus));
    double wait_s = judge_threads_run(report, demands);
    if (wait_s <= 0 && !judge_threads_asked(report, demands) && !judge_allocation(report, all))
        note_pinning(report, all);
    free(demands.at);
    free(workers.at);
    return wait_s;
}
