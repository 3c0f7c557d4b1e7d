#include "site/build.h"

#include "report/build.h"
#include "site/job_files.h"
#include "site/job_row.h"
#include "util/files.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

/* Many jobs run the same programs. */
enum { KEPT_SYMBOL_FILES = 32, JOBS_A_FINDER = 256 };

static bool is_before_name(const void *host, const void *name)
{
    return strverscmp((*(struct site_host *const *)host)->name, name) < 0;
}

static struct site_host *host_named(struct site *site, const char *name)
{
    size_t place = list_count_before(&site->hosts, name, is_before_name);
    if (place < site->hosts.count && !strcmp(site->hosts.at[place]->name, name))
        return site->hosts.at[place];
    struct site_host *host = allocate(1, sizeof *host);
    host->name = string_copy(name);
    (void)list_add(&site->hosts);
    for (size_t i = site->hosts.count - 1; i > place; i--)
        site->hosts.at[i] = site->hosts.at[i - 1];
    return site->hosts.at[place] = host;
}

static void add_to_hosts(struct site *site, const struct report *report)
{
    list_each (process, report->processes) {
        struct site_host *host = host_named(site, process->host);
        host->jobs += host->last_job != site->jobs.count;
        host->last_job = site->jobs.count;
        tally_add(&host->tally, &process->row.tally, 1);
    }
}

static void add_job(struct site *site, const struct job_file *first, const struct job_file *end,
                    const struct build_options *options)
{
    struct inputs inputs = { 0 };
    struct report report;
    for (const struct job_file *file = first; file < end; file++)
        *list_add(&inputs.files) = file->input;
    if (report_build(&report, &inputs, options) == BUILT) {
        struct job *job = list_add(&site->jobs);
        *job = job_row_of(&report);
        job->own_id = string_from_bytes(job_file_id(first));
        char *directory = path_directory(first->input.path);
        job->directory = string_from_bytes(directory);
        free(directory);
        add_to_hosts(site, &report);
    } else {
        /* Its files have gone or changed since they were sorted. */
        site->unusable_files += inputs.files.count;
        list_each (finding, report.findings)
            findings_insert(&site->findings, *finding);
        report.findings.count = 0;
    }
    report_free(&report);
    free(inputs.files.at);
}

static int by_id(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    int order = strcmp(a->id, b->id);
    return order ? order : strverscmp(a->own_id, b->own_id);
}

/* Of the jobs that bear an array element's name, the first submitted the rest. */
static void rename_submitted_jobs(struct site *site)
{
    const struct job *element = NULL;
    list_sort(&site->jobs, by_id);
    list_each (job, site->jobs) {
        if (!element || strcmp(job->id, element->id) != 0) {
            element = job;
        } else if (strcmp(job->own_id, element->own_id) != 0) {
            free(job->id);
            job->id = string_copy(job->own_id);
        }
    }
}

static int gravity_of(const struct job *job)
{
    return findings_have_verdict(job->findings) ? 2 : job_went_wrong(job);
}

static double wasted_cpu_s(const struct job *job)
{
    const struct ranked_cause *first = causes_first_in_code(job->causes);
    return fmax(job_unused_cpu_s(job), 0) +
           (first ? fmax(first->saving * tally_working_s(&job->row.tally), 0) : 0);
}

static int worst_first(const void *left, const void *right)
{
    const struct job *a = left, *b = right;
    int order = ORDER(gravity_of(b), gravity_of(a));
    order = order ? order : ORDER(wasted_cpu_s(b), wasted_cpu_s(a));
    order = order ? order : strverscmp(a->id, b->id);
    return order ? order : ORDER(a->start_unix_s, b->start_unix_s);
}

void site_build(struct site *site, const struct inputs *inputs, const char *only_run,
                void (*progress)(size_t done, size_t total))
{
    struct function_finder finder = { 0 };
    struct build_options options = build_defaults();
    options.is_summary = true;
    options.finder = &finder;

    *site = (struct site){ 0 };
    job_file_list files = job_files_sort(site, inputs, only_run, progress);
    for (size_t first = 0, end = 0, jobs = 0; first < files.count; first = end) {
        while (end < files.count && !strcmp(files.at[first].key, files.at[end].key))
            end++;
        add_job(site, &files.at[first], &files.at[end], &options);
        if (finder.files.count > KEPT_SYMBOL_FILES || ++jobs % JOBS_A_FINDER == 0) {
            function_finder_free(&finder);
            finder = (struct function_finder){ 0 };
        }
        if (progress)
            progress(files.count + end, 2 * files.count);
    }
    function_finder_free(&finder);
    job_files_free(&files);
    rename_submitted_jobs(site);
    list_sort(&site->jobs, worst_first);
}
