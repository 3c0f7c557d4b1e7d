#include "site/columns.h"

#include "render/json_values.h"
#include "render/rates.h"
#include "site/gaps.h"
#include "util/strings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIDEST_COMMAND = 40, MOST_SHOWN_DECIMALS = 2 };

#define NUMBER(name, value)                   \
    static double name(const struct job *job) \
    {                                         \
        return (double)(value);               \
    }
#define TEXT(name, value)                          \
    static const char *name(const struct job *job) \
    {                                              \
        return value;                              \
    }

TEXT(id, job->id)
TEXT(user, job->user)
TEXT(command, job->command)
TEXT(directory, job->directory)
TEXT(cpus_source, job->allowed_cpus_source)
TEXT(ghz_source, tally_ghz_source_name(&job->row.tally))
TEXT(flops_source, tally_flops_source_name(&job->row.tally))
TEXT(memory_bound_name, flops_bound_names[job_memory_bound(job)])
TEXT(flops_bound_name, flops_bound_names[job_flops_bound(job)])
TEXT(peak_bound_name, flops_bound_names[job->share_of_peak_bound])
NUMBER(is_batch_job, job->is_batch_job)
NUMBER(start_unix_s, floor(job->start_unix_s))
NUMBER(exit_status, job->exit_status < 0 ? NAN : (double)job->exit_status)
NUMBER(is_complete, job->is_complete)
NUMBER(lacks_records, job_lacks_records(job))
NUMBER(hosts, job->hosts)
NUMBER(ranks, job->ranks)
NUMBER(wall_s, job->row.wall_s)
NUMBER(cpu_s, job->row.tally.cpu_s)
NUMBER(allowed_cpus, job->allowed_cpus)
NUMBER(max_rss_bytes, job->max_rss_bytes)
NUMBER(ghz, tally_ghz(&job->row.tally))
NUMBER(effective_ghz, tally_effective_ghz(&job->row.tally))
NUMBER(gflops, row_mflops(&job->row) / 1e3)
NUMBER(share_of_peak, job->share_of_peak)
NUMBER(peak_covers, job->peak_covers)
NUMBER(mpi_share, job->mpi_share)
NUMBER(asleep_share, job->asleep_share)
NUMBER(io_share, job->io_share)
NUMBER(read_bytes, round(tally_bytes(&job->row.tally, READ)))
NUMBER(written_bytes, round(tally_bytes(&job->row.tally, WRITTEN)))

static enum flops_bound peak_bound(const struct job *job)
{
    return job->share_of_peak_bound;
}

static json_t *verdicts(const struct job *job)
{
    struct verdict_codes codes = job_verdicts(job);
    json_t *array = json_array();
    for (size_t i = 0; i < codes.count; i++)
        json_array_append_new(array, json_string(codes.at[i]));
    return array;
}

static json_t *not_measured(const struct job *job)
{
    json_t *object = json_object();
    for (const struct job_gap *gap = job_gaps; gap->key; gap++)
        if (gap->applies(job))
            json_object_set_new(object, gap->key, json_string(gap->reason));
    return object;
}

static json_t *findings(const struct job *job)
{
    return json_of_findings(job->findings);
}

static json_t *causes(const struct job *job)
{
    return json_of_causes(job->causes);
}

static const char *cause(const struct job *job)
{
    const struct ranked_cause *first = causes_first_in_code(job->causes);
    return first ? first->word : NULL;
}

static double saving(const struct job *job)
{
    const struct ranked_cause *first = causes_first_in_code(job->causes);
    return first ? first->saving : NAN;
}

static char *figure_cell(double value, int decimals, enum flops_bound bound)
{
    return isfinite(value) ? string_format("%s%.*f", bound_mark(bound), decimals, value)
                           : string_format("n/a");
}

static char *date_cell(const struct job *job)
{
    char text[32] = "n/a";
    struct tm parts;
    if (localtime_r(&(time_t){ (time_t)job->start_unix_s }, &parts))
        strftime(text, sizeof text, "%F", &parts);
    return string_copy(text);
}

static char *cores_cell(const struct job *job)
{
    double used = job_used_cpus(job);
    char *text = figure_cell(used, used < 100, job_cpu_bound(job));
    if (isnan(job->allowed_cpus))
        string_append(&text, "/n/a");
    else
        string_append(&text, "/%.0f", job->allowed_cpus);
    return text;
}

static char *memory_cell(const struct job *job)
{
    const char *unit = "KMGTP";
    double value = job->max_rss_bytes / 1024;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= 1024;
    char *text = figure_cell(value, value < 9.95, job_memory_bound(job));
    if (isfinite(value))
        string_append(&text, "%c", *unit);
    return text;
}

static char *gflops_cell(const struct job *job)
{
    double rate = gflops(job);
    if (rate > 0 && rate < 0.005 && job_flops_bound(job) != BOUND_LOWER)
        return string_format("<0.01");
    return figure_cell(rate, rate < 10 ? 2 : rate < 100, job_flops_bound(job));
}

static char *peak_cell(const struct job *job)
{
    char *text = figure_cell(100 * job->share_of_peak, 0, job->share_of_peak_bound);
    if (job_peak_covers_little(job))
        string_append(&text, "*");
    return text;
}

/* Without the program's directory, which would fill the column. */
static char *command_cell(const struct job *job)
{
    const char *slash = memrchr(job->command, '/', strcspn(job->command, " "));
    return string_fitted(slash ? slash + 1 : job->command, WIDEST_COMMAND);
}

static char *mpi_cell(const struct job *job)
{
    return job->uses_mpi ? figure_cell(100 * job->mpi_share, 0, BOUND_NONE) : string_copy("-");
}

static char *io_cell(const struct job *job)
{
    return figure_cell(100 * job->io_share, 0, BOUND_NONE);
}

/* A job with none has its first cause there. */
static char *verdicts_cell(const struct job *job)
{
    struct verdict_codes codes = job_verdicts(job);
    char *text = NULL;
    for (size_t i = 0; i < codes.count; i++)
        string_append(&text, "%s%s", i ? "," : "", codes.at[i]);
    if (text)
        return text;
    return string_copy(cause(job) ? cause(job) : job_is_too_short_to_judge(job) ? "n/a" : "-");
}

const struct job_column job_columns[] = {
    { "job", "JOB", .text = id, .is_left_aligned = true },
    { "batch_job", .is_only_in_json = true, .number = is_batch_job, .is_flag = true },
    { "user", "USER", .text = user, .is_left_aligned = true },
    { "command", "COMMAND", .text = command, .cell = command_cell, .is_left_aligned = true },
    { "directory", .text = directory },
    { "start_unix_s", "DATE", .number = start_unix_s, .cell = date_cell, .is_left_aligned = true,
      .gauge = "tacho_job_start_time_seconds", .help = "When the job began, in Unix time." },
    { "exit_status", "EXIT", .number = exit_status, .gauge = "tacho_job_exit_status",
      .help = "The exit status of the job's topmost processes." },
    { "complete", .number = is_complete, .is_flag = true, .gauge = "tacho_job_complete",
      .help = "0 if a process was killed or is still running." },
    { "lacks_records", .number = lacks_records, .is_flag = true },
    { "hosts", .number = hosts },
    { "ranks", .number = ranks },
    { "wall_s", .number = wall_s, .decimals = 6, .gauge = "tacho_job_duration_seconds",
      .help = "From the job's first start to its last end." },
    { "cpu_s", .number = cpu_s, .decimals = 6, .bound = job_cpu_bound,
      .gauge = "tacho_job_cpu_seconds", .help = "The CPU time of the job's threads." },
    { "used_cpus", .number = job_used_cpus, .decimals = 4, .bound = job_cpu_bound,
      .gauge = "tacho_job_used_cpus", .help = "The job's CPU time over its duration." },
    { "allowed_cpus", "CORES", .number = allowed_cpus, .cell = cores_cell,
      .gauge = "tacho_job_allowed_cpus", .help = "The CPUs that the job was given.",
      .source = cpus_source },
    { "allowed_cpus_source", .text = cpus_source },
    { "unused_cpu_s", .number = job_unused_cpu_s, .decimals = 6 },
    { "max_rss_bytes", "MEM", .number = max_rss_bytes, .bound = job_memory_bound,
      .cell = memory_cell, .gauge = "tacho_job_max_rss_bytes",
      .help = "The summed peak memory of processes that ran together." },
    { "max_rss_bound", .text = memory_bound_name },
    { "ghz", "GHz", .number = ghz, .decimals = 4, .gauge = "tacho_job_clock_hertz",
      .help = "The clock while the job's cores ran.", .scale = 1e9, .source = ghz_source },
    { "effective_ghz", .is_only_in_json = true, .number = effective_ghz, .decimals = 4,
      .gauge = "tacho_job_effective_clock_hertz", .help = "The job's cycles over its CPU time.",
      .scale = 1e9 },
    { "ghz_source", .text = ghz_source },
    { "gflops", "GFLOPS", .number = gflops, .decimals = 6, .bound = job_flops_bound,
      .cell = gflops_cell, .gauge = "tacho_job_flops_per_second",
      .help = "The job's FLOPs over its duration.", .scale = 1e9, .source = flops_source },
    { "flops_source", .text = flops_source },
    { "flops_bound", .text = flops_bound_name },
    { "share_of_peak", "PEAK%", .number = share_of_peak, .decimals = 4, .bound = peak_bound,
      .cell = peak_cell, .gauge = "tacho_job_peak_ratio",
      .help = "A core's share of its peak in the compute phases." },
    { "share_of_peak_bound", .text = peak_bound_name },
    { "mpi_share", "MPI%", .number = mpi_share, .decimals = 4, .cell = mpi_cell,
      .gauge = "tacho_job_mpi_ratio", .help = "The share of the ranks' CPU time in MPI." },
    { "verdicts", "VERDICTS", .list = verdicts, .cell = verdicts_cell },
    { "not_measured", .list = not_measured },
    { "findings", .is_only_in_json = true, .list = findings },
    { "peak_covers", .number = peak_covers, .decimals = 4 },
    { "io_share", "IO%", .number = io_share, .decimals = 4, .cell = io_cell,
      .gauge = "tacho_job_io_wait_ratio",
      .help = "The share of the elapsed time asleep on files." },
    { "asleep_share", .number = asleep_share, .decimals = 4, .gauge = "tacho_job_asleep_ratio",
      .help = "The share of the elapsed time asleep on anything." },
    { "read_bytes", .number = read_bytes, .gauge = "tacho_job_read_bytes",
      .help = "What the job's calls read." },
    { "written_bytes", .number = written_bytes, .gauge = "tacho_job_written_bytes",
      .help = "What the job's calls wrote." },
    { "cause", .text = cause },
    { "saving", .number = saving, .decimals = 4 },
    { "causes", .is_only_in_json = true, .list = causes },
    { .key = NULL },
};

char *job_cell(const struct job_column *column, const struct job *job)
{
    if (column->cell)
        return column->cell(job);
    if (column->text)
        return string_printable(column->text(job) ? column->text(job) : "n/a", "");
    return figure_cell(column->number(job), (int)fmin(column->decimals, MOST_SHOWN_DECIMALS),
                       column->bound ? column->bound(job) : BOUND_NONE);
}
