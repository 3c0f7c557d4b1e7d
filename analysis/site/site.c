#include "site/site.h"

#include "findings/codes.h"

#include <math.h>
#include <string.h>

struct verdict_codes job_verdicts(const struct job *job)
{
    struct verdict_codes codes = { .count = 0 };
    list_each (finding, job->findings) {
        bool is_new = finding->level == LEVEL_VERDICT && codes.count < MAX_JOB_VERDICTS;
        for (size_t i = 0; is_new && i < codes.count; i++)
            is_new = strcmp(codes.at[i], finding->code) != 0;
        if (is_new)
            codes.at[codes.count++] = finding->code;
    }
    return codes;
}

double job_used_cpus(const struct job *job)
{
    return ratio(job->row.tally.cpu_s, job->row.wall_s);
}

double job_unused_cpu_s(const struct job *job)
{
    double unused_s = job->allowed_cpus * job->row.wall_s - tally_working_s(&job->row.tally);
    return unused_s < 0 ? 0 : unused_s;
}

bool job_went_wrong(const struct job *job)
{
    return job->exit_status > 0 || !job->is_complete;
}

bool job_is_too_short_to_judge(const struct job *job)
{
    return findings_have(job->findings, FINDING_TOO_SHORT);
}

bool job_lacks_records(const struct job *job)
{
    return findings_have(job->findings, FINDING_DAMAGED_RECORD) ||
           findings_have(job->findings, FINDING_MISSING_RANKS) ||
           findings_have(job->findings, FINDING_UNRECORDED_PROCESSES) ||
           findings_have(job->findings, FINDING_UNRECORDED_THREADS);
}

enum flops_bound job_cpu_bound(const struct job *job)
{
    return job_lacks_records(job) ? BOUND_LOWER : BOUND_NONE;
}

enum flops_bound job_memory_bound(const struct job *job)
{
    if (isnan(job->max_rss_bytes))
        return BOUND_NONE;
    return job->lacks_some_rss ? BOUND_LOWER : job_cpu_bound(job);
}

enum flops_bound job_flops_bound(const struct job *job)
{
    enum flops_bound bound = tally_flops_bound(&job->row.tally);
    return bound || isnan(row_mflops(&job->row)) ? bound : job_cpu_bound(job);
}

void site_free(struct site *site)
{
    list_each (job, site->jobs) {
        free(job->id);
        free(job->own_id);
        free(job->program);
        free(job->command);
        free(job->user);
        free(job->directory);
        free(job->allowed_cpus_source);
        causes_free(&job->causes);
        findings_free(&job->findings);
    }
    list_each (host, site->hosts) {
        free((*host)->name);
        free(*host);
    }
    free(site->jobs.at);
    free(site->hosts.at);
    findings_free(&site->findings);
}
