#include "site/job_row.h"

#include "findings/codes.h"
#include "model/waits.h"
#include "shared/launch.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

struct member {
    const struct process_report *process;
};

typedef LIST(struct member) member_list;

static int by_host_then_pid(const void *left, const void *right)
{
    const struct process_report *a = ((const struct member *)left)->process,
                                *b = ((const struct member *)right)->process;
    int order = strcmp(a->host, b->host);
    return order ? order : ORDER(a->pid, b->pid);
}

static bool has_recorded_parent(member_list members, const struct process_report *process)
{
    struct process_report parent = { .host = process->host, .pid = process->parent_pid };
    return parent.pid != process->pid &&
           bsearch(&(struct member){ &parent }, members.at, members.count, sizeof *members.at,
                   by_host_then_pid);
}

/* The status is that of the topmost processes, since a parent answers for its children. A failure
 * among them outweighs any success, and the latest one speaks for the job. */
static void find_ending(struct job *job, member_list members)
{
    const struct process_report *failed = NULL;
    bool any_succeeded = false, all_ended = true;

    job->is_complete = true;
    list_each (member, members) {
        const struct process_report *process = member->process;
        /* A launcher's daemon may outlive a clean run. */
        bool has_ended = process->complete || launch_is_daemon(process->program);
        job->is_complete &= has_ended;
        if (has_recorded_parent(members, process))
            continue;
        all_ended &= has_ended;
        any_succeeded |= process->exit_status == 0;
        if (process->exit_status > 0 && (!failed || process->life.end_s > failed->life.end_s))
            failed = process;
    }
    job->exit_status = failed ? failed->exit_status : any_succeeded && all_ended ? 0 : -1;
}

/* PBS Pro's NCPUS counts the threads of one rank, and not the job's CPUs. */
static bool knows_allocation(const struct cpu_allowance *cpus)
{
    return cpus->allocated && strcmp(cpus->allocated_by, "NCPUS") != 0;
}

/* The members are those of one host. Returns NAN if none of them says. */
static double cpus_of_host(const struct member *member, const struct member *end,
                           const char **variable)
{
    uint64_t mask[CPU_MASK_WORDS] = { 0 };
    double allocated = 0, widest = 0, in_mask = 0;
    for (; member < end; member++) {
        const struct cpu_allowance *cpus = &member->process->cpus;
        if (knows_allocation(cpus)) {
            allocated = fmax(allocated, cpus->allocated);
            *variable = cpus->allocated_by;
        }
        widest = fmax(widest, cpus->allowed);
        for (size_t i = 0; i < CPU_MASK_WORDS; i++)
            mask[i] |= cpus->mask[i];
    }
    for (size_t i = 0; i < CPU_MASK_WORDS; i++)
        in_mask += __builtin_popcountll(mask[i]);
    return allocated > 0 ? allocated : widest > 0 ? fmax(widest, in_mask) : NAN;
}

static void count_allowed_cpus(struct job *job, member_list members)
{
    const char *source = "affinity";
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        while (end < members.count &&
               !strcmp(members.at[first].process->host, members.at[end].process->host))
            end++;
        job->allowed_cpus += cpus_of_host(&members.at[first], &members.at[end], &source);
    }
    job->allowed_cpus_source = isnan(job->allowed_cpus) ? NULL : string_from_bytes(source);
}

struct change {
    double time_s, bytes;
};

static int by_time_with_ends_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return a->time_s != b->time_s ? ORDER(a->time_s, b->time_s) : ORDER(a->bytes, b->bytes);
}

/* Only each process's own peak is known, so it is taken to last for the process's whole life. */
static void find_peak_memory(struct job *job, const struct report *report)
{
    LIST(struct change) changes = { 0 };
    double bytes = 0;

    job->max_rss_bytes = NAN;
    list_each (process, report->processes) {
        if (isnan(process->max_rss_bytes)) {
            job->lacks_some_rss |= !launch_is_daemon(process->program);
            continue;
        }
        job->max_rss_bytes = fmax(job->max_rss_bytes, process->max_rss_bytes);
        *list_add(&changes) = (struct change){ process->life.start_s, process->max_rss_bytes };
        *list_add(&changes) = (struct change){ process->life.end_s, -process->max_rss_bytes };
    }
    list_sort(&changes, by_time_with_ends_first);
    list_each (change, changes)
        job->max_rss_bytes = fmax(job->max_rss_bytes, bytes += change->bytes);
    free(changes.at);
}

struct job job_row_of(struct report *report)
{
    const struct process_report *first = report->processes.at,
                                *busiest = report_busiest_process(report);
    member_list members = { 0 };
    struct job job = {
        .id = string_copy(first->job ? first->job : first->run),
        .program = string_copy(busiest->program),
        .command = string_copy(busiest->command),
        .user = string_copy(first->user),
        .is_batch_job = first->job,
        .start_unix_s = first->start_unix_s,
        .hosts = report->hosts,
        .ranks = report->ranks,
        .row = report->total,
        .share_of_peak = report->efficiency.exceeds_peak ? NAN : report->efficiency.share_of_peak,
        .peak_covers = waits_efficiency_covers(report),
        .mpi_share = waits_in_mpi(report).share,
        .asleep_share = elapsed_share(&report->elapsed, PART_ASLEEP),
        .io_share = elapsed_share_asleep_on(&report->elapsed, WAIT_FILE),
        .is_old = !first->user,
        .causes = report->causes,
        .findings = report->findings,
    };

    report->causes = (cause_list){ 0 };
    report->findings = (finding_list){ 0 };
    findings_remove(&job.findings, FINDING_MIXED_RUNS); /* a job's steps are meant to be merged */
    if (!isnan(job.share_of_peak))
        job.share_of_peak_bound = efficiency_core_bound(&report->efficiency);
    list_each (process, report->processes) {
        list_add(&members)->process = process;
        job.uses_mpi |= process->rank >= 0 && !process->lacks_mpi;
    }
    list_sort(&members, by_host_then_pid);
    find_ending(&job, members);
    count_allowed_cpus(&job, members);
    find_peak_memory(&job, report);
    free(members.at);
    return job;
}
