#include "site/gaps.h"

#include <math.h>

#define OLD "an older tacho wrote the records; upgrade it on the nodes"
#define UNFINISHED "a process was killed or is still running; ask the scheduler"

static bool is_old(const struct job *job)
{
    return job->is_old;
}

static bool lacks_status_as_unfinished(const struct job *job)
{
    return job->exit_status < 0 && !job->is_old && !job->is_complete;
}

static bool lacks_status_after_exec(const struct job *job)
{
    return job->exit_status < 0 && !job->is_old && job->is_complete;
}

static bool lacks_cpus_as_old(const struct job *job)
{
    return isnan(job->allowed_cpus) && job->is_old;
}

static bool lacks_cpus(const struct job *job)
{
    return isnan(job->allowed_cpus) && !job->is_old;
}

static bool lacks_memory_as_unfinished(const struct job *job)
{
    return isnan(job->max_rss_bytes) && !job->is_complete;
}

static bool lacks_memory_as_old(const struct job *job)
{
    return isnan(job->max_rss_bytes) && job->is_complete;
}

static bool lacks_clock(const struct job *job)
{
    return isnan(tally_ghz(&job->row.tally));
}

static bool lacks_flops(const struct job *job)
{
    return isnan(row_mflops(&job->row));
}

static bool lacks_share_of_peak(const struct job *job)
{
    return isnan(job->share_of_peak);
}

static bool lacks_mpi_as_old(const struct job *job)
{
    return job->uses_mpi && isnan(job->mpi_share) && job->is_old;
}

static bool lacks_mpi(const struct job *job)
{
    return job->uses_mpi && isnan(job->mpi_share) && !job->is_old;
}

static bool lacks_io(const struct job *job)
{
    return isnan(job->io_share);
}

const struct job_gap job_gaps[] = {
    { "user", OLD, is_old },
    { "exit_status", OLD, is_old },
    { "allowed_cpus", OLD, lacks_cpus_as_old },
    { "max_rss_bytes", OLD, lacks_memory_as_old },
    { "mpi_share", OLD, lacks_mpi_as_old },
    { "exit_status", UNFINISHED, lacks_status_as_unfinished },
    { "max_rss_bytes", UNFINISHED, lacks_memory_as_unfinished },
    { "exit_status", "it ended in a program that has no record; ask the scheduler",
      lacks_status_after_exec },
    { "allowed_cpus", "its affinity could not be read; ask the scheduler", lacks_cpus },
    { "ghz", "no sample gave a clock; run for longer, or see the job's report", lacks_clock },
    { "gflops", "no arithmetic was counted; TACHO_FLOPS=auto counts more than BLAS", lacks_flops },
    { "share_of_peak", "it needs a whole FLOP count, a clock and a CPU that tacho knows",
      lacks_share_of_peak },
    { "mpi_share", "its ranks have no samples; run for longer", lacks_mpi },
    { "io_share", "its waits were not timed; profile again, with samples", lacks_io },
    { "verdicts", "the job is too short to judge", job_is_too_short_to_judge },
    { NULL, NULL, NULL },
};
