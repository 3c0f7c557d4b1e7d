#include "findings/peer_verdicts.h"

#include "findings/codes.h"
#include "findings/thresholds.h"
#include "model/groups.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED = 5, LEAST_HOSTS_FOR_RATES = 3 };

static const double least_host_cpu_s = 0.05, least_thread_cpu_s = 0.1;
static const double behind_rate_share = 0.75;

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
        if (group->row.tally.cpu_s >= least_host_cpu_s)
            *list_add(&hosts) = peer_of_host(group, cpu);
    name_slow_hosts(report, hosts.at, hosts.count);
    free(hosts.at);
    groups_free(&groups);
}

void verdicts_on_peers(struct report *report)
{
    if (report->hosts > 1)
        judge_hosts(report);
    judge_threads(report);
}
