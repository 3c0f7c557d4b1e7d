#include "abi/launch.h"

#include "abi/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An MPI launcher inside a Slurm job inherits Slurm's variables, so MPI's come first. */
static const char *const rank_variables[] = {
    "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID", "MV2_COMM_WORLD_RANK", NULL,
};
static const char *const job_variables[] = {
    "SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID", "LSB_JOBID", NULL,
};
static const char *const launch_variables[] = {
    "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "I_MPI_HYDRA_UUID", "PMI_JOBID", NULL,
};

static const char *first_set(char *const *environment, const char *const *names)
{
    const char *value = NULL;
    for (; *names && !value; names++)
        value = environment_get(environment, *names);
    return value;
}

static int32_t whole_number(const char *text)
{
    if (!text || strlen(text) > 9 || text[strspn(text, "0123456789")])
        return -1;
    return (int32_t)strtol(text, NULL, 10);
}

void make_file_name(char *name)
{
    static const char safe[] = "0123456789.-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    while (*(name += strspn(name, safe)))
        *name++ = '_';
}

void launch_identify(char *const *environment, struct launch *launch)
{
    const char *job = first_set(environment, job_variables);
    const char *step = first_set(environment, launch_variables);
    /* A batch script has SLURM_PROCID too, but no step; the interactive shell's step is huge. */
    const char *slurm_step = environment_get(environment, "SLURM_STEP_ID");
    bool in_slurm_step = whole_number(slurm_step) >= 0;

    *launch = (struct launch){ .rank = whole_number(first_set(environment, rank_variables)) };
    if (launch->rank < 0 && in_slurm_step)
        launch->rank = whole_number(environment_get(environment, "SLURM_PROCID"));
    if (!step && in_slurm_step)
        step = slurm_step;

    if (job)
        snprintf(launch->job, sizeof launch->job, "%s", job);
    if (launch->rank >= 0)
        snprintf(launch->step, sizeof launch->step, "%.24s%s%.38s", launch->job, job ? "." : "",
                 step ? step : "mpi");
    make_file_name(launch->job);
    make_file_name(launch->step);
}
