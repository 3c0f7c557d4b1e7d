#include "metrics/groups.h"
#include "metrics/verdicts.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { MAX_NAMED = 5, LEAST_HOSTS_FOR_RATES = 3 };

static const double least_cpu_s = 0.05;     /* less says little about a clock */
static const double low_clock_share = 0.75; /* wide vector code may run a quarter below nominal */
static const double behind_share = 0.85, behind_rate_share = 0.75;
static const double sag_share = 0.88, least_sag_s = 1;

static void judge_low_clock(struct report *report)
{
    const struct efficiency *use = &report->efficiency;
    double ghz = tally_ghz(&use->row.tally), share = ghz / use->nominal_ghz;
    char *evidence = string_format("%s", "");

    if (!isnan(use->share_of_peak) && use->share_of_peak > 0)
        string_append(&evidence,
                      " Its %.1f GFLOPS are %.0f%% of peak at that clock and %.0f%% of "
                      "peak at nominal%s.",
                      row_mflops(&use->row) / 1000, 100 * use->share_of_peak,
                      100 * use->share_of_nominal_peak,
                      use->exceeds_peak ? ": the clock and the count cannot both be true"
                      : use->share_of_peak >= 0.5
                          ? ": the code is fine, and the clock is really this low"
                          : "");
    if (use->row.tally.cpu_s >= least_cpu_s && share < low_clock_share)
        findings_add(&report->findings, FINDING_VERDICT, "low-clock",
                     "The cores are throttled: they ran at %.3f GHz, %.0f%% of the nominal "
                     "%.2f GHz.%s Check the BMC's log for a power cap, a failed power supply "
                     "or overheating, then the BIOS power profile and the cpufreq governor.",
                     ghz, 100 * share, use->nominal_ghz, evidence);
    free(evidence);
}

static void judge_against_peak(struct report *report)
{
    const struct efficiency *use = &report->efficiency;
    if (use->exceeds_peak && use->row.tally.cpu_s >= least_cpu_s)
        findings_add(&report->findings, FINDING_WARNING, "above-peak",
                     "The figures contradict each other: they give %.1f FLOPs a cycle, and "
                     "this core can do %.0f. Check the FLOP count with another --flops "
                     "source, and the clock with 'tacho check'.",
                     use->flops_per_cycle, use->peak_flops_per_cycle);
}

static void judge_sag(struct report *report)
{
    struct tally early = { 0 }, late = { 0 };
    double all_s = report->total.tally.cpu_s, before_s = 0;
    for (size_t i = 0; i < TRACK_BINS; i++) {
        if (before_s < all_s / 4)
            tally_add(&early, &report->bins[i], 1);
        before_s += report->bins[i].cpu_s;
        if (before_s > all_s * 3 / 4)
            tally_add(&late, &report->bins[i], 1);
    }
    /* Wide vectors lower the clock by design, so only like work is compared. */
    bool alike =
        !(tally_kind_share(&late, CODE_VECTOR) > tally_kind_share(&early, CODE_VECTOR) + 0.4);
    if (report->total.wall_s >= least_sag_s && alike && early.cpu_s >= least_cpu_s &&
        tally_ghz(&late) < sag_share * tally_ghz(&early))
        findings_add(&report->findings, FINDING_VERDICT, "clock-sag",
                     "The clock sagged from %.2f GHz in the first quarter of the work to "
                     "%.2f GHz in the last, as when a CPU gets hot or uses up its power "
                     "budget. Check fans, airflow and the power limit.",
                     tally_ghz(&early), tally_ghz(&late));
}

/* With two values the median lies between them, and the better one is the peer. */
static double typical(struct spread spread)
{
    return spread.count == 2 ? spread.max : spread.median;
}

struct comparable {
    const char *host;
    size_t thread;
    double ghz;
};

static int by_host_then_clock(const void *left, const void *right)
{
    const struct comparable *a = left, *b = right;
    return strcmp(a->host, b->host) ? strcmp(a->host, b->host) : ORDER(a->ghz, b->ghz);
}

static void name_slow_threads(struct report *report, const struct comparable *peers, size_t count,
                              size_t *named)
{
    double *clocks = allocate(count, sizeof *clocks);
    for (size_t i = 0; i < count; i++)
        clocks[i] = peers[i].ghz;
    double usual = typical(spread_of(clocks, count));
    free(clocks);
    for (size_t i = 0; i < count && peers[i].ghz < behind_share * usual; i++) {
        const struct thread_report *thread = &report->threads.at[peers[i].thread];
        if ((*named)++ >= MAX_NAMED)
            continue;
        char *label = report_thread_label(report, peers[i].thread);
        findings_add(&report->findings, FINDING_VERDICT, "slow-thread",
                     "Thread %u (%s) on CPU %u ran at %.2f GHz while its peers ran at %.2f. "
                     "Run 'taskset -c %u tacho check' to see whether that core is slow.",
                     thread->tid, label, thread->cpu, peers[i].ghz, usual, thread->cpu);
        free(label);
    }
}

static void judge_threads(struct report *report)
{
    LIST(struct comparable) all = { 0 };
    size_t named = 0;
    for (size_t i = 0; i < report->threads.count; i++) {
        const struct thread_report *thread = &report->threads.at[i];
        double ghz = tally_ghz(&thread->row.tally);
        if (thread->is_busy && thread->row.tally.cpu_s >= 2 * least_cpu_s && !isnan(ghz))
            *list_add(&all) = (struct comparable){ report_process_of(report, i)->host, i, ghz };
    }
    list_sort(&all, by_host_then_clock);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && !strcmp(all.at[end].host, all.at[first].host))
            end++;
        name_slow_threads(report, &all.at[first], end - first, &named);
    }
    if (named > MAX_NAMED)
        findings_add(&report->findings, FINDING_VERDICT, "slow-thread",
                     "%zu more threads ran behind their peers; see them with --by core --all.",
                     named - MAX_NAMED);
    free(all.at);
}

static double clock_of(const struct group_report *host)
{
    return host->row.tally.cpu_s >= least_cpu_s ? tally_ghz(&host->row.tally) : NAN;
}

/* Per second of CPU time, so that a host with fewer ranks does not look slow. */
static double rate_of(const struct group_report *host)
{
    const struct tally *tally = &host->row.tally;
    return tally->cpu_s >= least_cpu_s ? tally_flops(tally) / tally->cpu_s / 1e6 : NAN;
}

static struct spread spread_over(group_reports hosts, double (*figure)(const struct group_report *))
{
    double *values = allocate(hosts.count, sizeof *values);
    for (size_t i = 0; i < hosts.count; i++)
        values[i] = figure(&hosts.at[i]);
    struct spread spread = spread_of(values, hosts.count);
    free(values);
    return spread;
}

static void judge_hosts(struct report *report)
{
    group_reports hosts = groups_make(report, BY_HOST);
    struct spread rates = spread_over(hosts, rate_of);
    double usual_ghz = typical(spread_over(hosts, clock_of)), usual_rate = typical(rates);
    size_t named = 0;

    list_each (host, hosts) {
        bool slow_clock = clock_of(host) < behind_share * usual_ghz;
        bool slow_rate = rates.count >= LEAST_HOSTS_FOR_RATES && rate_of(host) > 0 &&
                         rate_of(host) < behind_rate_share * usual_rate;
        if ((!slow_clock && !slow_rate) || named++ >= MAX_NAMED)
            continue;
        if (slow_clock)
            findings_add(&report->findings, FINDING_VERDICT, "slow-host",
                         "Host %s ran at %.2f GHz while the other hosts ran at %.2f. Run "
                         "'tacho check' there.",
                         host->name, clock_of(host), usual_ghz);
        else
            findings_add(&report->findings, FINDING_VERDICT, "slow-host",
                         "Host %s did %.0f MFLOPS a busy core while the other hosts did %.0f, "
                         "at a like clock. Check its memory and its share of the work.",
                         host->name, rate_of(host), usual_rate);
    }
    if (named > MAX_NAMED)
        findings_add(&report->findings, FINDING_VERDICT, "slow-host",
                     "%zu more hosts ran behind the rest; see them with --by host --all.",
                     named - MAX_NAMED);
    groups_free(&hosts);
}

void verdicts_on_clock(struct report *report)
{
    judge_low_clock(report);
    judge_against_peak(report);
    if (report->hosts > 1)
        judge_hosts(report);
    judge_threads(report);
    judge_sag(report);
}
