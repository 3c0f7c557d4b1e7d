#include "render/json_values.h"
#include "site/gaps.h"
#include "site/renderers.h"

#include <math.h>

enum { SCHEMA = 1 };

static json_t *json_of_gaps(const struct job *job)
{
    json_t *object = json_object();
    for (const struct job_gap *gap = job_gaps; gap->key; gap++)
        if (gap->applies(job))
            json_object_set_new(object, gap->key, json_string(gap->reason));
    return object;
}

static json_t *json_of_verdicts(const struct job *job)
{
    struct verdict_codes codes = job_verdicts(job);
    json_t *array = json_array();
    for (size_t i = 0; i < codes.count; i++)
        json_array_append_new(array, json_string(codes.at[i]));
    return array;
}

static json_t *json_of_job(const struct job *job)
{
    json_t *object = json_pack(
        "{ss sb ss? ss ss so so sb sb sI sI}", "job", job->id, "batch_job", job->is_batch_job,
        "user", job->user, "command", job->command, "directory", job->directory, "start_unix_s",
        json_count(floor(job->start_unix_s)), "exit_status", json_known(job->exit_status),
        "complete", job->is_complete, "lacks_records", job_lacks_records(job), "hosts",
        (json_int_t)job->hosts, "ranks", (json_int_t)job->ranks);
    json_object_update_new(object, json_pack("{so so ss? so so ss?}", "used_cpus",
                                             json_figure(job_used_cpus(job)), "allowed_cpus",
                                             json_count(job->allowed_cpus), "allowed_cpus_source",
                                             job->allowed_cpus_source, "unused_cpu_s",
                                             json_figure(job_unused_cpu_s(job)), "max_rss_bytes",
                                             json_count(job->max_rss_bytes), "max_rss_bound",
                                             flops_bound_names[job_memory_bound(job)]));
    json_object_update_new(
        json_with_row(object, &job->row),
        json_pack("{so so ss? so so so so}", "gflops", json_figure(row_mflops(&job->row) / 1e3),
                  "share_of_peak", json_figure(job->share_of_peak), "share_of_peak_bound",
                  flops_bound_names[job->share_of_peak_bound], "mpi_share",
                  json_figure(job->mpi_share), "verdicts", json_of_verdicts(job), "not_measured",
                  json_of_gaps(job), "findings", json_of_findings(job->findings)));
    json_object_set_new(object, "peak_covers", json_figure(job->peak_covers));
    json_object_set_new(object, "flops_bound", json_name(flops_bound_names[job_flops_bound(job)]));
    return object;
}

static json_t *json_of_host(const struct site_host *host)
{
    return json_pack("{ss sI so so ss?}", "host", host->name, "jobs", (json_int_t)host->jobs,
                     "cpu_s", json_figure(host->tally.cpu_s), "ghz",
                     json_figure(tally_ghz(&host->tally)), "ghz_source",
                     tally_ghz_source_name(&host->tally));
}

/* An item has a line of its own, and is released before the next is made. */
static void put_item(size_t index, json_t *value, FILE *out)
{
    fputs(index ? ",\n  " : "\n  ", out);
    json_write(must_exist(value), JSON_REAL_PRECISION(FIGURE_DIGITS), out);
    json_decref(value);
}

void render_site_json(const struct site *site, const struct render_options *options, FILE *out)
{
    json_t *findings = json_of_findings(site->findings);
    (void)options;
    fprintf(out, "{\n \"schema\": %d,\n \"jobs\": [", SCHEMA);
    for (size_t i = 0; i < site->jobs.count; i++)
        put_item(i, json_of_job(&site->jobs.at[i]), out);
    fputs("\n ],\n \"hosts\": [", out);
    for (size_t i = 0; i < site->hosts.count; i++)
        put_item(i, json_of_host(site->hosts.at[i]), out);
    fprintf(out, "\n ],\n \"unusable_files\": %zu,\n \"findings\": [", site->unusable_files);
    for (size_t i = 0; i < json_array_size(findings); i++)
        put_item(i, json_incref(json_array_get(findings, i)), out);
    fputs("\n ]\n}\n", out);
    json_decref(findings);
}
