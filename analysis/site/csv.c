/* A line for each job. A figure that was not measured is an empty cell, and the last cell says why.
 */
#include "render/csv_cells.h"
#include "site/gaps.h"
#include "site/renderers.h"
#include "util/strings.h"

#include <math.h>

static void put_identity(const struct job *job, FILE *out)
{
    fputs(job->is_batch_job ? "job" : "run", out);
    csv_put_text(job->id, out);
    csv_put_text(job->user, out);
    csv_put_text(job->command, out);
    csv_put_text(job->directory, out);
    csv_put_number(floor(job->start_unix_s), 0, out);
    csv_put_number(job->exit_status < 0 ? NAN : (double)job->exit_status, 0, out);
    csv_put_number(job->is_complete, 0, out);
    csv_put_number(job_lacks_records(job), 0, out);
    csv_put_number((double)job->hosts, 0, out);
    csv_put_number((double)job->ranks, 0, out);
}

static void put_figures(const struct job *job, FILE *out)
{
    const struct tally *tally = &job->row.tally;
    csv_put_number(job->row.wall_s, 6, out);
    csv_put_number(tally->cpu_s, 6, out);
    csv_put_number(job_used_cpus(job), 4, out);
    csv_put_number(job->allowed_cpus, 0, out);
    csv_put_text(job->allowed_cpus_source, out);
    csv_put_number(job_unused_cpu_s(job), 6, out);
    csv_put_number(job->max_rss_bytes, 0, out);
    csv_put_text(flops_bound_names[job_memory_bound(job)], out);
    csv_put_number(tally_ghz(tally), 4, out);
    csv_put_text(tally_ghz_source_name(tally), out);
    csv_put_number(row_mflops(&job->row) / 1e3, 6, out);
    csv_put_text(tally_flops_source_name(tally), out);
    csv_put_text(flops_bound_names[job_flops_bound(job)], out);
    csv_put_number(job->share_of_peak, 4, out);
    csv_put_text(flops_bound_names[job->share_of_peak_bound], out);
    csv_put_number(job->mpi_share, 4, out);
}

static void put_words(const struct job *job, FILE *out)
{
    struct verdict_codes codes = job_verdicts(job);
    char *verdicts = NULL, *gaps = NULL;
    for (size_t i = 0; i < codes.count; i++)
        string_append(&verdicts, "%s%s", i ? " " : "", codes.at[i]);
    for (const struct job_gap *gap = job_gaps; gap->key; gap++)
        if (gap->applies(job))
            string_append(&gaps, "%s%s: %s.", gaps ? " " : "", gap->key, gap->reason);
    csv_put_text(verdicts, out);
    csv_put_text(gaps, out);
    free(verdicts);
    free(gaps);
}

void render_site_csv(const struct site *site, const struct render_options *options, FILE *out)
{
    (void)options;
    fputs("scope,job,user,command,directory,start_unix_s,exit_status,complete,lacks_records,hosts,"
          "ranks,wall_s,cpu_s,used_cpus,allowed_cpus,allowed_cpus_source,unused_cpu_s,"
          "max_rss_bytes,max_rss_bound,ghz,ghz_source,gflops,flops_source,flops_bound,"
          "share_of_peak,share_of_peak_bound,mpi_share,verdicts,not_measured,peak_covers\n",
          out);
    list_each (job, site->jobs) {
        put_identity(job, out);
        put_figures(job, out);
        put_words(job, out);
        csv_put_number(job->peak_covers, 4, out);
        fputc('\n', out);
    }
}
