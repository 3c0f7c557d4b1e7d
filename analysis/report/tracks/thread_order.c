#include "report/tracks/thread_order.h"

#include "model/groups.h"

#include <math.h>

static const double behind_share = 0.9;
static const double least_probed_s = 0.1; /* in less, the probe has too few readings */

enum criterion { HOST_CLOCK, HOST_RATE, OWN_CLOCK, CRITERIA };

struct entry {
    size_t thread, host;
    int rank;
    bool is_busy, is_sampled;
    double speeds[CRITERIA];
};

/* Turns each value into its share of the upper median, or into 1 unless it is behind that. */
static void make_relative(double *values, size_t count)
{
    double *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[i];
    size_t known = spread_of(sorted, count).count;
    double usual = known ? sorted[known / 2] : NAN;
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] < behind_share * usual ? values[i] / usual : 1;
    free(sorted);
}

static double *speeds_of_hosts(group_reports hosts, double (*figure)(const struct tally *))
{
    double *speeds = allocate(hosts.count, sizeof *speeds);
    for (size_t i = 0; i < hosts.count; i++)
        speeds[i] = figure(&hosts.at[i].row.tally);
    make_relative(speeds, hosts.count);
    return speeds;
}

static double *speeds_of_threads(const struct report *report)
{
    const struct thread_report *threads = report->threads.at;
    double *speeds = allocate(report->threads.count, sizeof *speeds);
    for (size_t i = 0; i < report->threads.count; i++)
        speeds[i] = threads[i].is_busy ? tally_delivered_ghz(&threads[i].row.tally) : NAN;
    make_relative(speeds, report->threads.count);
    for (size_t i = 0; i < report->threads.count; i++) {
        const struct tally *tally = &threads[i].row.tally;
        if (tally_clock_source(tally) == CLOCK_BY_PROBE && tally->cpu_s < least_probed_s)
            speeds[i] = 1;
    }
    return speeds;
}

static int slowest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = ORDER(b->is_busy, a->is_busy);
    for (enum criterion criterion = 0; criterion < CRITERIA && !order; criterion++)
        order = ORDER(a->speeds[criterion], b->speeds[criterion]);
    order = order ? order : ORDER(b->is_sampled, a->is_sampled);
    order = order ? order : ORDER(a->host, b->host);
    order = order ? order : ORDER(a->rank, b->rank);
    return order ? order : ORDER(a->thread, b->thread);
}

void order_threads(struct report *report)
{
    size_t count = report->threads.count;
    struct entry *entries = allocate(count, sizeof *entries);
    group_reports hosts = groups_make(report, BY_HOST);
    double *host_clocks = speeds_of_hosts(hosts, tally_delivered_ghz);
    double *host_rates = speeds_of_hosts(hosts, tally_comparable_rate);
    double *own_clocks = speeds_of_threads(report);

    for (size_t i = 0; i < count; i++) {
        const struct process_report *process = report_process_of(report, i);
        size_t host = groups_seek(hosts, process->host);
        bool is_busy = report->threads.at[i].is_busy;
        entries[i] = (struct entry){ i,
                                     host,
                                     process->under_rank,
                                     is_busy,
                                     report->threads.at[i].row.tally.samples > 0,
                                     .speeds = { is_busy ? host_clocks[host] : 1,
                                                 is_busy ? host_rates[host] : 1, own_clocks[i] } };
    }
    sort_items(entries, count, sizeof *entries, slowest_first);
    for (size_t place = 0; place < count; place++) {
        const struct entry *entry = &entries[place];
        struct thread_report *thread = &report->threads.at[entry->thread];
        *list_add(&report->thread_order) = entry->thread;
        thread->place = (uint32_t)place;
        for (enum criterion criterion = 0; criterion < CRITERIA; criterion++)
            thread->is_behind |= entry->speeds[criterion] < 1;
    }
    groups_free(&hosts);
    free(host_clocks);
    free(host_rates);
    free(own_clocks);
    free(entries);
}
