/* The result of 'tacho report --by job'. docs/site.md defines its figures. A number that was
 * not measured is NAN, and all text is valid UTF-8. */
#ifndef TACHO_SITE_SITE_H
#define TACHO_SITE_SITE_H

#include "model/causes.h"
#include "model/finding.h"
#include "timeline/tally.h"

/* A batch job, or a run outside one. */
struct job {
    char *id, *program, *command;
    char *own_id;    /* differs from id in a Slurm array: see shared/launch.h */
    char *user;      /* NULL if unknown */
    char *directory; /* of its first record */
    bool is_batch_job;
    double start_unix_s;
    size_t hosts, ranks;
    int exit_status;  /* -1 if unknown */
    bool is_complete; /* else a process was killed, or is still running */
    struct row row;   /* of all its threads, from its first start to its last end */
    double allowed_cpus;
    char *allowed_cpus_source; /* a variable's name or "affinity"; NULL if unknown */
    double max_rss_bytes;
    bool lacks_some_rss;
    double share_of_peak, peak_covers; /* the second is of the elapsed time */
    enum flops_bound share_of_peak_bound;
    double mpi_share;
    double asleep_share, io_share; /* of the elapsed time; the second is asleep on files */
    bool uses_mpi;                 /* a rank had loaded MPI, or may have */
    bool is_old; /* its records are from before they held a job, a user and a status */
    cause_list causes;
    finding_list findings;
};

/* What all the jobs did on one host. */
struct site_host {
    char *name;
    size_t jobs;
    struct tally tally;
    size_t last_job; /* the number of the job that was last counted, from 1 */
};

struct site {
    LIST(struct job) jobs;          /* worst first */
    LIST(struct site_host *) hosts; /* by name */
    size_t unusable_files;
    finding_list findings; /* on those files */
};

enum { MAX_JOB_VERDICTS = 32 };

/* The codes of a job's verdicts, each once. */
struct verdict_codes {
    const char *at[MAX_JOB_VERDICTS];
    size_t count;
};

struct verdict_codes job_verdicts(const struct job *job);

/* The mean number of CPUs that it kept busy. */
double job_used_cpus(const struct job *job);

/* The time of its allowed CPUs in which they did no work: they were idle, or spun. */
double job_unused_cpu_s(const struct job *job);

/* Whether it has a share of peak that speaks for under half of its elapsed time. */
static inline bool job_peak_covers_little(const struct job *job)
{
    return job->share_of_peak >= 0 && job->peak_covers < 0.5;
}

bool job_went_wrong(const struct job *job);
bool job_is_too_short_to_judge(const struct job *job);

/* Whether it has time or files that are in no figure. */
bool job_lacks_records(const struct job *job);

/* A sum over its processes is a lower bound if it lacks records, or for a reason of its own. */
enum flops_bound job_cpu_bound(const struct job *job);
enum flops_bound job_memory_bound(const struct job *job);
enum flops_bound job_flops_bound(const struct job *job);

void site_free(struct site *site);

#endif
