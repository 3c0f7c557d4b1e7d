/* A job's label is job_id, since Prometheus gives every series a label "job" of its own. */
#include "render/prometheus.h"

#include "site/columns.h"
#include "site/renderers.h"

#include <math.h>

enum { MAX_JOBS = 1000 };

struct series {
    double value;
    const char *source, *bound;
};

static struct series plain(double value)
{
    return (struct series){ .value = value };
}

static struct series host_jobs(const struct site_host *host)
{
    return plain((double)host->jobs);
}

static struct series host_cpu_time(const struct site_host *host)
{
    return plain(host->tally.cpu_s);
}

static struct series host_clock(const struct site_host *host)
{
    return (struct series){ round(1e9 * tally_ghz(&host->tally)),
                            tally_ghz_source_name(&host->tally), NULL };
}

static struct series host_effective_clock(const struct site_host *host)
{
    return plain(round(1e9 * tally_effective_ghz(&host->tally)));
}

static struct series host_flop_rate(const struct site_host *host)
{
    const struct tally *tally = &host->tally;
    return (struct series){ round(ratio(tally_flops(tally), tally->cpu_s)),
                            tally_flops_source_name(tally), tally_flops_bound_name(tally) };
}

static const struct host_gauge {
    const char *name, *help;
    struct series (*of)(const struct site_host *host);
} host_gauges[] = {
    { "tacho_host_jobs", "The jobs that have records from the host.", host_jobs },
    { "tacho_host_cpu_seconds", "The CPU time that was recorded on the host.", host_cpu_time },
    { "tacho_host_clock_hertz", "The clock while the host's cores ran those jobs.", host_clock },
    { "tacho_host_effective_clock_hertz", "Their cycles over their CPU time.",
      host_effective_clock },
    { "tacho_host_core_flops_per_second", "Their FLOPs over their CPU time.", host_flop_rate },
};

struct shown_job {
    const struct job *job;
};

typedef LIST(struct shown_job) shown_jobs;

static int latest_first(const void *left, const void *right)
{
    const struct job *a = ((const struct shown_job *)left)->job,
                     *b = ((const struct shown_job *)right)->job;
    int order = ORDER(b->start_unix_s + b->row.wall_s, a->start_unix_s + a->row.wall_s);
    return order ? order : ORDER(a, b);
}

static struct labels labels_of(const struct job *job, struct label third, struct label fourth)
{
    return (struct labels){ { { "job_id", job->id }, { "user", job->user }, third, fourth } };
}

static void put_column(const struct job_column *column, shown_jobs jobs, FILE *out)
{
    struct gauge gauge = { out, column->gauge, column->help, NULL };
    list_each (shown, jobs) {
        const struct job *job = shown->job;
        struct label source = { "source", column->source ? column->source(job) : NULL };
        struct label bound = { "bound",
                               column->bound ? flops_bound_names[column->bound(job)] : NULL };
        double value = column->number(job), scale = column->scale;
        gauge_add(&gauge, labels_of(job, source, bound), scale > 0 ? round(scale * value) : value);
    }
    gauge_end(&gauge);
}

static void put_causes(shown_jobs jobs, FILE *out)
{
    struct gauge gauge = { out, "tacho_job_cause_ratio",
                           "The share of the elapsed time that the job's first cause has.", NULL };
    list_each (shown, jobs) {
        const struct ranked_cause *first = causes_first_in_code(shown->job->causes);
        if (first)
            gauge_add(
                &gauge,
                labels_of(shown->job, (struct label){ "cause", first->word }, (struct label){ 0 }),
                first->share);
    }
    gauge_end(&gauge);
}

static void put_jobs(shown_jobs jobs, FILE *out)
{
    struct gauge info = { out, "tacho_job_info", "Always 1. It names the job's busiest program.",
                          NULL };
    struct gauge verdict = { out, "tacho_job_verdict", "1 for each verdict on the job.", NULL };
    const struct label none = { 0 };

    list_each (shown, jobs)
        gauge_add(&info,
                  labels_of(shown->job, (struct label){ "program", shown->job->program }, none), 1);
    gauge_end(&info);
    for (const struct job_column *column = job_columns; column->key; column++)
        if (column->gauge)
            put_column(column, jobs, out);
    list_each (shown, jobs) {
        struct verdict_codes codes = job_verdicts(shown->job);
        for (size_t i = 0; i < codes.count; i++)
            gauge_add(&verdict, labels_of(shown->job, (struct label){ "code", codes.at[i] }, none),
                      1);
    }
    gauge_end(&verdict);
    put_causes(jobs, out);
}

static void put_hosts(const struct site *site, FILE *out)
{
    for (const struct host_gauge *each = host_gauges; each < host_gauges + COUNT_OF(host_gauges);
         each++) {
        struct gauge gauge = { out, each->name, each->help, NULL };
        list_each (host, site->hosts) {
            struct series series = each->of(*host);
            gauge_add(&gauge,
                      (struct labels){ { { "host", (*host)->name },
                                         { "source", series.source },
                                         { "bound", series.bound } } },
                      series.value);
        }
        gauge_end(&gauge);
    }
}

void render_site_prometheus(const struct site *site, const struct render_options *options,
                            FILE *out)
{
    const struct labels none = { 0 };
    shown_jobs jobs = { 0 };
    list_each (job, site->jobs)
        list_add(&jobs)->job = job;
    list_sort(&jobs, latest_first);
    if (!options->everything && jobs.count > MAX_JOBS)
        jobs.count = MAX_JOBS;

    gauge_single(out, "tacho_site_jobs", "The jobs that have usable records.", none,
                 (double)site->jobs.count);
    gauge_single(out, "tacho_site_omitted_jobs", "The earlier jobs, which have no series.", none,
                 (double)(site->jobs.count - jobs.count));
    gauge_single(out, "tacho_site_unusable_files", "The files and directories that were left out.",
                 none, (double)site->unusable_files);
    put_jobs(jobs, out);
    put_hosts(site, out);
    free(jobs.at);
}
