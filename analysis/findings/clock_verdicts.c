/* Verdicts on the clock: low, stopping, behind on one core or host, or sagging. */
#include "findings/codes.h"
#include "findings/thresholds.h"
#include "findings/verdicts.h"
#include "model/groups.h"
#include "model/report.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED = 5, LEAST_HOSTS_FOR_RATES = 3 };

/* Less CPU time says little about the clock of a run or a host, of a thread, or about a duty. */
static const double least_cpu_s = 0.05, least_thread_cpu_s = 0.1, least_duty_cpu_s = 0.1;
static const double behind_rate_share = 0.75; /* of the hosts' median FLOPs a CPU second */
static const double good_share_of_peak = 0.5; /* at its own clock: the code is not at fault */
static const double least_sag_s = 1;
static const double most_vector_growth = 0.4; /* in its share of the time, for like work */

/* A thread or a host. A figure that cannot be judged is NAN. */
struct peer {
    const char *host;
    const struct cpu_identity *cpu;
    size_t index;
    double ghz, mflops;
    enum clock_load at_times, throughout;
};

/* What is usual in a set of peers. */
struct standard {
    double ghz_under[CLOCK_LOADS]; /* under the narrow load, it is the peers' own clock */
    double mflops;
};

/* Only the time on a CPU gains from a faster one. */
static void cost(struct report *report, enum finding_kind kind, double share_of_speed)
{
    double on_cpu =
        elapsed_share(&report->elapsed, PART_USER) + elapsed_share(&report->elapsed, PART_KERNEL);
    findings_cost(&report->findings, kind, on_cpu * (1 - share_of_speed));
}

static struct peer peer_of(const char *host, size_t index, double ghz, const struct tally *work,
                           const struct cpu_identity *cpu)
{
    return (struct peer){
        host, cpu, index, ghz, NAN, clock_load_at_times(work, cpu), clock_load_throughout(work, cpu)
    };
}

/* The value to compare with is the median. Of only two values the median would be pulled down by a
 * slow one, so the higher one is used. */
static double typical(struct spread spread)
{
    return spread.count == 2 ? spread.max : spread.median;
}

static struct standard standard_among(const struct peer *peers, size_t count)
{
    struct standard standard;
    double *values = allocate(count, sizeof *values);
    for (enum clock_load load = 0; load < CLOCK_LOADS; load++) {
        for (size_t i = 0; i < count; i++)
            values[i] = clock_expected(load, peers[i].ghz, peers[i].throughout);
        standard.ghz_under[load] = typical(spread_of(values, count));
    }
    for (size_t i = 0; i < count; i++)
        values[i] = peers[i].mflops;
    struct spread rates = spread_of(values, count);
    standard.mflops = rates.count >= LEAST_HOSTS_FOR_RATES ? rates.median : NAN;
    free(values);
    return standard;
}

static bool has_slow_clock(const struct peer *peer, const struct standard *usual)
{
    return clock_is_behind(peer->ghz, usual->ghz_under[peer->at_times], peer->cpu);
}

static int by_host_then_clock(const void *left, const void *right)
{
    const struct peer *a = left, *b = right;
    return strcmp(a->host, b->host) ? strcmp(a->host, b->host) : ORDER(a->ghz, b->ghz);
}

static void name_slow_threads(struct report *report, const struct peer *peers, size_t count,
                              size_t *named)
{
    struct standard usual = standard_among(peers, count);
    for (const struct peer *peer = peers; peer < peers + count; peer++) {
        const struct thread_report *thread = &report->threads.at[peer->index];
        if (!has_slow_clock(peer, &usual) || (*named)++ >= MAX_NAMED)
            continue;
        char *label = report_thread_label(report, peer->index);
        findings_add(&report->findings, FINDING_SLOW_THREAD,
                     "Thread %u (%s) on CPU %u ran at %.2f GHz while its peers ran at %.2f. "
                     "Run 'taskset -c %u tacho check' to see whether that core is slow.",
                     thread->tid, label, thread->cpu, peer->ghz, usual.ghz_under[LOAD_NARROW],
                     thread->cpu);
        cost(report, FINDING_SLOW_THREAD, peer->ghz / usual.ghz_under[peer->at_times]);
        free(label);
    }
}

/* A thread that lost cycles is named by the verdict on that, so this takes the unhalted clock. */
static void judge_threads(struct report *report)
{
    LIST(struct peer) all = { 0 };
    size_t named = 0;
    for (size_t i = 0; i < report->threads.count; i++) {
        const struct process_report *process = report_process_of(report, i);
        const struct tally *work = &report->threads.at[i].row.tally;
        double ghz = tally_ghz(work);
        if (report->threads.at[i].is_busy && work->cpu_s >= least_thread_cpu_s && !isnan(ghz))
            *list_add(&all) = peer_of(process->host, i, ghz, work, &process->cpu);
    }
    list_sort(&all, by_host_then_clock);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && !strcmp(all.at[end].host, all.at[first].host))
            end++;
        name_slow_threads(report, &all.at[first], end - first, &named);
    }
    if (named > MAX_NAMED)
        findings_add(&report->findings, FINDING_SLOW_THREAD,
                     "%zu more threads ran behind their peers; see them with --by core --all.",
                     named - MAX_NAMED);
    free(all.at);
}

/* The rate is per second of CPU time, so that a host with fewer ranks does not look slow. */
static struct peer peer_of_host(const struct group_report *host, const struct cpu_identity *cpu)
{
    const struct tally *work = &host->row.tally;
    struct peer peer = peer_of(host->name, 0, tally_delivered_ghz(work), work, cpu);
    peer.mflops = tally_comparable_rate(work) / 1e6;
    return peer;
}

static void name_slow_hosts(struct report *report, const struct peer *hosts, size_t count)
{
    struct standard usual = standard_among(hosts, count);
    size_t named = 0;

    for (const struct peer *host = hosts; host < hosts + count; host++) {
        bool slow_clock = has_slow_clock(host, &usual);
        bool slow_rate = host->mflops < behind_rate_share * usual.mflops;
        if ((!slow_clock && !slow_rate) || named++ >= MAX_NAMED)
            continue;
        if (slow_clock)
            findings_add(&report->findings, FINDING_SLOW_HOST,
                         "Host %s ran at %.2f GHz while the other hosts ran at %.2f. Run "
                         "'tacho check' there.",
                         host->host, host->ghz, usual.ghz_under[LOAD_NARROW]);
        else
            findings_add(&report->findings, FINDING_SLOW_HOST,
                         "Host %s did %.0f MFLOPS a busy core while the other hosts did %.0f, "
                         "at a like clock. Check its memory and its share of the work.",
                         host->host, host->mflops, usual.mflops);
        cost(report, FINDING_SLOW_HOST,
             slow_clock ? host->ghz / usual.ghz_under[host->at_times]
                        : host->mflops / usual.mflops);
    }
    if (named > MAX_NAMED)
        findings_add(&report->findings, FINDING_SLOW_HOST,
                     "%zu more hosts ran behind the rest; see them with --by host --all.",
                     named - MAX_NAMED);
}

static void judge_hosts(struct report *report)
{
    const struct cpu_identity *cpu = &report_busiest_process(report)->cpu;
    group_reports groups = groups_make(report, BY_HOST);
    LIST(struct peer) hosts = { 0 };

    list_each (group, groups)
        if (group->row.tally.cpu_s >= least_cpu_s)
            *list_add(&hosts) = peer_of_host(group, cpu);
    name_slow_hosts(report, hosts.at, hosts.count);
    free(hosts.at);
    groups_free(&groups);
}

/* Says whether the FLOP rate bears out a low clock. The caller frees it. */
static char *evidence_of_rate(const struct efficiency *use)
{
    if (!(use->share_of_nominal_peak > 0))
        return string_copy("");
    return string_format(
        " Its %.1f GFLOPS are %.0f%% of peak at that clock and %.0f%% of peak at nominal%s.",
        row_mflops(&use->row) / 1000, 100 * use->share_of_peak, 100 * use->share_of_nominal_peak,
        use->exceeds_peak ? ": the clock and the count cannot both be true"
        : use->share_of_peak >= good_share_of_peak
            ? ": the code is fine, and the clock is really this low"
            : "");
}

static void judge_low_clock(struct report *report, const struct cpu_identity *cpu)
{
    const struct efficiency *use = &report->efficiency;
    bool computes_little = use->row.tally.cpu_s < least_cpu_s;
    const struct tally *work = computes_little ? &report->total.tally : &use->row.tally;
    double ghz = tally_ghz(work);

    if (work->cpu_s < least_cpu_s ||
        !clock_is_low(ghz, use->nominal_ghz, clock_load_at_times(work, cpu)))
        return;
    char *evidence = evidence_of_rate(use);
    findings_add(&report->findings, FINDING_LOW_CLOCK,
                 "The cores are throttled: they ran at %.3f GHz, %.0f%% of the nominal "
                 "%.2f GHz.%s %s",
                 ghz, 100 * ghz / use->nominal_ghz, use->nominal_ghz,
                 computes_little || tally_loses_cycles(work) ? "" : evidence, low_clock_advice);
    cost(report, FINDING_LOW_CLOCK, ghz / use->nominal_ghz);
    free(evidence);
}

static bool has_low_duty(const struct tally *work)
{
    return work->cpu_s >= least_duty_cpu_s && duty_is_low(tally_duty(work));
}

static void report_duty_of_cores(struct report *report, const struct tally *work,
                                 const struct cpu_identity *cpu)
{
    char *evidence = evidence_of_rate(&report->efficiency);
    findings_add(&report->findings, FINDING_DUTY_CYCLE,
                 "The cores are throttled: they stood still for %.0f%% of the time that threads "
                 "ran on them, which cut %.3f GHz to an effective %.3f GHz.%s %s",
                 100 * (1 - tally_duty(work)), tally_ghz(work), tally_effective_ghz(work),
                 work == &report->efficiency.row.tally ? evidence : "", low_duty_advice(cpu));
    free(evidence);
}

static void report_duty_of_threads(struct report *report, size_t worst, size_t count, size_t busy)
{
    const struct thread_report *thread = &report->threads.at[worst];
    const struct process_report *process = report_process_of(report, worst);
    const struct tally *work = &thread->row.tally;
    findings_add(&report->findings, FINDING_DUTY_CYCLE,
                 "%zu of %zu threads ran on throttled cores. The worst, CPU %u of %s, stood still "
                 "for %.0f%% of the time that thread %u ran on it, which cut %.3f GHz to an "
                 "effective %.3f GHz. %s",
                 count, busy, thread->cpu, process->host, 100 * (1 - tally_duty(work)), thread->tid,
                 tally_ghz(work), tally_effective_ghz(work), low_duty_advice(&process->cpu));
}

/* If only some of the threads lost cycles, the verdict says where. */
static void judge_duty(struct report *report, const struct cpu_identity *cpu)
{
    const struct tally *headline = &report->efficiency.row.tally;
    const struct tally *work = has_low_duty(headline) ? headline : &report->total.tally;
    size_t busy = 0, throttled = 0, worst = 0;
    double lowest = 1;

    for (size_t i = 0; i < report->threads.count; i++) {
        const struct thread_report *thread = &report->threads.at[i];
        busy += thread->is_busy;
        if (!thread->is_busy || !has_low_duty(&thread->row.tally))
            continue;
        throttled++;
        worst = tally_duty(&thread->row.tally) < lowest ? i : worst;
        lowest = fmin(lowest, tally_duty(&thread->row.tally));
    }
    if (has_low_duty(work) && (!throttled || throttled == busy))
        report_duty_of_cores(report, work, cpu);
    else if (throttled)
        report_duty_of_threads(report, worst, throttled, busy);
    cost(report, FINDING_DUTY_CYCLE, throttled ? lowest : tally_duty(work));
}

static void judge_against_peak(struct report *report)
{
    const struct efficiency *use = &report->efficiency;
    if (use->exceeds_peak && use->row.tally.cpu_s >= least_cpu_s)
        findings_add(&report->findings, FINDING_ABOVE_PEAK,
                     "The figures contradict each other: they give %.1f FLOPs a cycle, and "
                     "this core can do %.0f. Check the FLOP count with another --flops "
                     "source, and the clock with 'tacho check'.",
                     use->flops_per_cycle, use->most_flops_per_cycle);
}

static void judge_sag(struct report *report, const struct cpu_identity *cpu)
{
    struct tally early = { 0 }, late = { 0 };
    double all_s = report->total.tally.cpu_s, before_s = 0;
    for (size_t i = 0; i < REPORT_BINS; i++) {
        if (before_s < all_s / 4)
            tally_add(&early, &report->bins[i], 1);
        before_s += report->bins[i].cpu_s;
        if (before_s > all_s * 3 / 4)
            tally_add(&late, &report->bins[i], 1);
    }
    /* Wide vectors lower the clock by design, so only like work is compared. */
    bool alike = !(tally_kind_share(&late, CODE_VECTOR) >
                   tally_kind_share(&early, CODE_VECTOR) + most_vector_growth);
    double expected_ghz =
        clock_expected(clock_load_at_times(&late, cpu), tally_delivered_ghz(&early),
                       clock_load_throughout(&early, cpu));
    if (report->total.wall_s >= least_sag_s && alike && early.cpu_s >= least_cpu_s &&
        clock_has_sagged(tally_delivered_ghz(&late), expected_ghz, cpu))
        findings_add(&report->findings, FINDING_CLOCK_SAG,
                     "The clock sagged from %.2f GHz in the first quarter of the work to "
                     "%.2f GHz in the last, as when a CPU gets hot or uses up its power "
                     "budget. Check fans, airflow and the power limit.",
                     tally_delivered_ghz(&early), tally_delivered_ghz(&late));
    cost(report, FINDING_CLOCK_SAG,
         tally_delivered_ghz(&report->total.tally) / tally_delivered_ghz(&early));
}

void verdicts_on_clock(struct report *report)
{
    const struct cpu_identity *cpu = &report_busiest_process(report)->cpu;
    judge_low_clock(report, cpu);
    judge_duty(report, cpu);
    judge_against_peak(report);
    if (report->hosts > 1)
        judge_hosts(report);
    judge_threads(report);
    judge_sag(report, cpu);
}
