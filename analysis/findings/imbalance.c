#include "findings/imbalance.h"

#include "findings/codes.h"
#include "model/waits.h"
#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

static const double uneven = 1.2;             /* the most work over the mean */
static const double least_saving_share = 0.1; /* of the run */
static const double least_saving_s = 0.1;     /* so that a short run gets no verdict */
static const double deviations = 2;           /* of the sampling error */
static const double nearly_all = 0.8; /* of a rank's work: more lone work is no serial phase */

struct load {
    size_t thread;
    double working_s;
    double presence; /* the share of the time for which the thread existed */
};

typedef LIST(struct load) load_list;

struct imbalance {
    size_t laggard, peer; /* the thread with the most work, and a typical other one */
    double most_s, mean_s;
    double saving_s; /* 0 unless the difference is beyond doubt */
};

bool imbalance_is_phase(double lone_s, double all_s)
{
    return lone_s < nearly_all * all_s;
}

static int most_first(const void *left, const void *right)
{
    const struct load *a = left, *b = right;
    return a->working_s != b->working_s ? ORDER(b->working_s, a->working_s)
                                        : ORDER(a->thread, b->thread);
}

static double unweighted(const struct thread_report *thread)
{
    (void)thread;
    return 1;
}

static double clock_of(const struct thread_report *thread)
{
    return tally_delivered_ghz(&thread->row.tally);
}

static double waiting_of(const struct thread_report *thread)
{
    return row_waiting_s(&thread->row);
}

static double sample_of(const struct thread_report *thread)
{
    return thread->sample_s;
}

static double mpi_of(const struct thread_report *thread)
{
    return thread->row.tally.mpi_s;
}

typedef double thread_figure_fn(const struct thread_report *thread);

static double mean_of(const struct report *report, load_list loads, thread_figure_fn *figure,
                      bool times_work)
{
    double sum = 0, threads = 0;
    list_each (load, loads) {
        sum += figure(&report->threads.at[load->thread]) *
               (times_work ? load->working_s : load->presence);
        threads += load->presence;
    }
    return ratio(sum, threads);
}

/* Work is CPU time, which other programs on the node do not lengthen. It must be uneven in cycles
 * too, or the cause is a slow clock. And the others must have been seen to wait. */
static struct imbalance weigh(const struct report *report, load_list loads)
{
    if (loads.count < 2)
        return (struct imbalance){ 0 };
    list_sort(&loads, most_first);
    const struct thread_report *laggard = &report->threads.at[loads.at->thread];
    struct imbalance found = { loads.at->thread, loads.at[loads.count / 2].thread,
                               loads.at->working_s, mean_of(report, loads, unweighted, true), 0 };
    double gap_s = found.most_s - found.mean_s;
    double error_s =
        sqrt(found.mean_s * fmax(laggard->sample_s, mean_of(report, loads, sample_of, false)));
    bool is_slow_clock =
        found.most_s * clock_of(laggard) < uneven * mean_of(report, loads, clock_of, true);
    if (found.most_s >= uneven * found.mean_s && gap_s > deviations * error_s && !is_slow_clock)
        found.saving_s = fmin(gap_s, mean_of(report, loads, waiting_of, false));
    return found;
}

static bool is_significant(double saving_s, const struct row *run)
{
    return saving_s >= fmax(least_saving_s, least_saving_share * run->wall_s);
}

static void append_work(char **text, struct imbalance found, const char *function)
{
    string_append(text, ", which works for %.2f s against a mean of %.2f s", found.most_s,
                  found.mean_s);
    if (function) {
        char *name = display_name_fitted(function, NAME_IN_SENTENCE);
        string_append(text, "; the extra is mostly in %s", name);
        free(name);
    }
}

/* A rank's own threads are its own affair, so all its time outside MPI is work. */
static load_list loads_of_ranks(const struct report *report)
{
    const char *run = report_busiest_process(report)->run;
    load_list loads = { 0 };
    for (size_t i = 0; i < report->threads.count; i++) {
        const struct thread_report *thread = &report->threads.at[i];
        if (waits_leads_rank(report, thread) && thread->row.has_peers &&
            !strcmp(report_process_of(report, i)->run, run))
            *list_add(&loads) =
                (struct load){ i, tally_program_s(&thread->row.tally) - mpi_of(thread), 1 };
    }
    return loads;
}

/* Only ranks of one program can share work, so this keeps those of the rank that has most.
 * Returns the most that one of the others has. */
static double drop_other_programs(const struct report *report, load_list *loads)
{
    size_t kept = 0;
    double most_s = 0;
    list_sort(loads, most_first);
    list_each (load, *loads)
        if (!strcmp(report_process_of(report, load->thread)->code,
                    report_process_of(report, loads->at->thread)->code))
            loads->at[kept++] = *load;
        else
            most_s = fmax(most_s, load->working_s);
    loads->count = kept;
    return most_s;
}

/* However even the work, the launch lasts as long as its other programs work. */
static struct imbalance weigh_ranks(const struct report *report, load_list loads, double others_s)
{
    struct imbalance found = weigh(report, loads);
    found.saving_s = fmin(found.saving_s, fmax(found.most_s - others_s, 0));
    return found;
}

/* A rank that itself spins in MPI more than the others is waiting for one that sleeps, as in I/O.
 */
static bool holds_ranks_up(const struct report *report, load_list loads, struct imbalance found)
{
    const struct thread_report *laggard = &report->threads.at[found.laggard];
    return is_significant(found.saving_s, &laggard->row) &&
           report->job.wall_s > laggard->row.wall_s / 2 &&
           mpi_of(laggard) < mean_of(report, loads, mpi_of, false) + found.saving_s / 4;
}

static void add_rank_verdict(struct report *report, struct imbalance found, const char *function)
{
    const struct process_report *process = report_process_of(report, found.laggard);
    char *text = string_format("The other ranks wait for rank %d", process->rank);
    if (report->hosts > 1)
        string_append(&text, " on %s", process->host);
    append_work(&text, found, function);
    findings_add(&report->findings, FINDING_IMBALANCE,
                 "%s. Sharing the work evenly would save %.2f s, %.0f%% of the %s.", text,
                 found.saving_s, 100 * found.saving_s / process->row.wall_s, report_scope(report));
    findings_cost(&report->findings, FINDING_IMBALANCE, found.saving_s / process->row.wall_s);
    free(text);
}

static void judge_ranks(struct report *report, extra_work_fn *compare, void *context)
{
    load_list loads = loads_of_ranks(report);
    double others_s = drop_other_programs(report, &loads);
    struct imbalance found = weigh_ranks(report, loads, others_s);
    if (found.saving_s > 0 && holds_ranks_up(report, loads, found)) {
        struct extra_work extra = compare(context, found.laggard, found.peer, NULL);
        size_t suspect = found.laggard;
        list_each (load, loads)
            load->working_s -= load->thread == suspect ? extra.serial_s : 0;
        found = weigh_ranks(report, loads, others_s);
        if (found.laggard != suspect && found.saving_s > 0) {
            free(extra.function);
            extra = compare(context, found.laggard, found.peer, NULL);
        }
        if (holds_ranks_up(report, loads, found))
            add_rank_verdict(report, found, extra.function);
        free(extra.function);
    }
    free(loads.at);
}

/* What balance would save in one process, and the region that has most of that. */
struct uneven_regions {
    const struct parallel_region *worst;
    struct imbalance in_worst;
    double saving_s;
};

/* With a dynamic schedule, a thread that queued for its CPU takes less work, and does not wait. */
static double queueing_of(const struct thread_report *thread)
{
    return queueing_factor(thread->wait_s, thread->row.tally.cpu_s);
}

static void weigh_team(const struct report *report, const struct parallel_region *region,
                       load_list team, struct uneven_regions *by_process)
{
    struct imbalance found = weigh(report, team);
    if (found.saving_s <= 0)
        return;
    const struct thread_report *laggard = &report->threads.at[found.laggard];
    struct uneven_regions *sum = &by_process[laggard->process];
    if (report->processes.at[laggard->process].cpus.allowed == 1 ||
        found.most_s * queueing_of(laggard) < uneven * mean_of(report, team, queueing_of, true))
        return;
    sum->saving_s += found.saving_s;
    if (found.saving_s > sum->in_worst.saving_s) {
        sum->worst = region;
        sum->in_worst = found;
    }
}

static void weigh_region(const struct report *report, const struct parallel_region *region,
                         struct uneven_regions *by_process)
{
    load_list team = { 0 };
    list_each (member, region->members) {
        *list_add(&team) = (struct load){ member->thread, member->working_s, member->presence };
        if (member + 1 < region->members.at + region->members.count &&
            report_process_of(report, member[1].thread) ==
                report_process_of(report, member->thread))
            continue;
        weigh_team(report, region, team, by_process);
        team.count = 0;
    }
    free(team.at);
}

static void add_thread_verdict(struct report *report, const struct uneven_regions *regions,
                               const char *function)
{
    struct imbalance found = regions->in_worst;
    const struct process_report *process = report_process_of(report, found.laggard);
    char *region = display_name_fitted(regions->worst->display_name, NAME_IN_SENTENCE);
    char *text = string_format("In the parallel region of %s, the others wait for thread %u",
                               region, report->threads.at[found.laggard].tid);
    if (process->rank >= 0)
        string_append(&text, " of rank %d", process->rank);
    append_work(&text, found,
                function && strcmp(function, regions->worst->display_name) != 0 ? function : NULL);
    string_append(&text, ". Sharing the work evenly would save %.2f s, %.0f%% of the %s",
                  found.saving_s, 100 * found.saving_s / report->total.wall_s,
                  report_scope(report));
    if (regions->saving_s > found.saving_s)
        string_append(&text, ", and %.2f s in other regions", regions->saving_s - found.saving_s);
    findings_add(&report->findings, FINDING_IMBALANCE, "%s. Try schedule(dynamic).", text);
    findings_cost(&report->findings, FINDING_IMBALANCE, regions->saving_s / report->total.wall_s);
    free(text);
    free(region);
}

static void judge_threads(struct report *report, extra_work_fn *compare, void *context)
{
    struct uneven_regions *by_process = allocate(report->processes.count, sizeof *by_process);
    const struct uneven_regions *worst = by_process;
    list_each (region, report->parallel_regions)
        weigh_region(report, region, by_process);
    for (size_t i = 0; i < report->processes.count; i++)
        worst = by_process[i].saving_s > worst->saving_s ? &by_process[i] : worst;
    if (is_significant(worst->saving_s, &report->total)) {
        struct extra_work extra =
            compare(context, worst->in_worst.laggard, worst->in_worst.peer, worst->worst);
        add_thread_verdict(report, worst, extra.function);
        free(extra.function);
    }
    free(by_process);
}

void imbalance_judge(struct report *report, extra_work_fn *compare, void *context)
{
    judge_ranks(report, compare, context);
    judge_threads(report, compare, context);
}

void imbalance_explain_no_mpi(struct report *report)
{
    const struct process_report *busiest = report_busiest_process(report);
    if (report->ranks > 1 && !report->total.tally.has_mpi && busiest->lacks_mpi)
        findings_add(&report->findings, FINDING_NO_MPI_TIME,
                     "MPI time is n/a: the ranks loaded no MPI library that tacho knows. If MPI is "
                     "linked statically, link it dynamically, or use -s 'MPI_*'.");
}
