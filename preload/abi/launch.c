#include "abi/launch.h"

#include "abi/ascii.h"
#include "abi/environment.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ANCESTORS = 8, PROC_TEXT_BYTES = 512, DIGEST_CHARACTERS = 9, FLUX_ID_BYTES = 32 };

struct launcher {
    const char *rank;
    const char *names[4]; /* variables that are alike for all ranks of one launch */
    bool may_be_hydra;
};

/* A launcher that starts its daemons with srun or PALS passes their rank variables on to its own
 * ranks, so those that can be nested in another come first. */
static const struct launcher launchers[] = {
    { "OMPI_COMM_WORLD_RANK", { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid" }, false },
    { "MV2_COMM_WORLD_RANK", { "MPIRUN_ID" }, false },
    { "PMI_RANK", { "I_MPI_HYDRA_UUID", "PALS_APID", "PMI_JOBID" }, true },
    { "PMI_ID", { "I_MPI_HYDRA_UUID" }, true },
    { "PALS_RANKID", { "PALS_APID" }, false },
    { "PMIX_RANK", { "PMIX_NAMESPACE" }, false },
    { "FLUX_TASK_RANK", { NULL }, false },
    { NULL, { NULL }, false },
};
static const char *const job_variables[] = {
    "SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID", "LSB_JOBID", NULL,
};
/* To Flux each launch is a job, and a batch job is an instance of Flux that encloses its launches.
 * Their names are unique only within that instance. */
static const char *const flux_job_variables[] = { "FLUX_ENCLOSING_ID", "FLUX_JOB_ID", NULL };

static const char *first_set(char *const *environment, const char *const *names)
{
    const char *value = NULL;
    for (; *names && !value; names++)
        value = environment_get(environment, *names);
    return value;
}

/* -1 if it is unset or anything else. */
static int32_t whole_number(char *const *environment, const char *name)
{
    const char *text = environment_get(environment, name);
    if (!text || strlen(text) > 9 || text[strspn(text, "0123456789")])
        return -1;
    return (int32_t)strtol(text, NULL, 10);
}

bool launch_is_daemon(const char *program)
{
    static const char *const daemons[] = {
        "orted",     "prted",    "hydra_pmi_proxy", "hydra_bstrap_proxy",
        "pmi_proxy", "mpispawn", "flux-broker",     NULL,
    };
    const char *const *daemon = daemons;
    while (*daemon && strcmp(program, *daemon) != 0)
        daemon++;
    return *daemon;
}

void make_file_name(char *name)
{
    static const char safe[] = "0123456789.-abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    while (*(name += strspn(name, safe)))
        *name++ = '_';
}

/* Two names may differ only at their ends, so one that is too long ends in a digest of it all. */
static void join(char *name, size_t bytes, const char *first, const char *second)
{
    if ((size_t)snprintf(name, bytes, "%s%s%s", first, *first && *second ? "." : "", second) >=
        bytes)
        snprintf(
            name + bytes - 1 - DIGEST_CHARACTERS, DIGEST_CHARACTERS + 1, "-%08x",
            ascii_hash(ascii_hash(ASCII_HASH_START, first, strlen(first)), second, strlen(second)));
    make_file_name(name);
}

static size_t read_about(long pid, const char *file, char text[PROC_TEXT_BYTES])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, text, PROC_TEXT_BYTES - 1);
    size_t length = got < 0 ? 0 : (size_t)got;
    if (fd >= 0)
        close(fd);
    text[length] = '\0';
    return length;
}

/* MPICH's Hydra names a launch in no variable. But its proxy on every node, an ancestor of the
 * ranks there, has the launcher's address on its command line. The result points into text. */
static const char *hydra_address(char text[PROC_TEXT_BYTES])
{
    static const char option[] = "--control-port";
    long pid = getppid();
    for (int generation = 0; pid > 1 && generation < MAX_ANCESTORS; generation++) {
        size_t length = read_about(pid, "cmdline", text);
        const char *found = memmem(text, length, option, sizeof option);
        if (found)
            return found + sizeof option;
        read_about(pid, "stat", text);
        const char *name_end = strrchr(text, ')');
        pid = name_end ? strtol(name_end + strnlen(name_end, sizeof ") S" - 1), NULL, 10) : 0;
    }
    return NULL;
}

/* Where the locale allows, Flux begins a job's name with a hooked f. It accepts a plain one too. */
static const char *plain_flux_id(const char *id, char plain[FLUX_ID_BYTES])
{
    static const char hooked_f[] = "\u0192";
    if (!id || strncmp(id, hooked_f, sizeof hooked_f - 1) != 0)
        return id;
    snprintf(plain, FLUX_ID_BYTES, "f%s", id + sizeof hooked_f - 1);
    return plain;
}

static void identify_job(char *const *environment, struct launch *launch)
{
    char plain[FLUX_ID_BYTES];
    const char *job = first_set(environment, job_variables);
    if (!job)
        job = plain_flux_id(first_set(environment, flux_job_variables), plain);
    /* The elements of an LSF array share one job number. */
    bool is_element = whole_number(environment, "LSB_JOBINDEX") > 0;
    if (job)
        join(launch->job, sizeof launch->job, job,
             is_element ? environment_get(environment, "LSB_JOBINDEX") : "");
}

bool launch_job_is_attended(char *const *environment)
{
    static const char *const from_slurm[] = { "SLURM_STEP_ID", "SLURM_SUBMIT_HOST", NULL };
    const char *kind = environment_get(environment, "ENVIRONMENT");
    if (!first_set(environment, job_variables))
        return !environment_get(environment, "FLUX_ENCLOSING_ID");
    return first_set(environment, from_slurm) && (!kind || strcmp(kind, "BATCH") != 0);
}

/* Slurm's plugins call a step "JOB.STEP" or "slurm.pmix.JOB.STEP". Users know it as JOB.STEP. */
static bool names_slurm_step(const char *name, const char *job)
{
    static const char prefix[] = "slurm.pmix.";
    size_t length = strlen(job);
    name += strncmp(name, prefix, sizeof prefix - 1) ? 0 : sizeof prefix - 1;
    return length && !strncmp(name, job, length) && name[length] == '.';
}

void launch_identify(char *const *environment, struct launch *launch)
{
    /* A batch script has SLURM_PROCID too, but no step; salloc's shell has a huge step number. */
    bool in_step = whole_number(environment, "SLURM_STEP_ID") >= 0;
    bool is_terminal = environment_get(environment, "SLURM_PTY_PORT") &&
                       whole_number(environment, "SLURM_STEP_NUM_TASKS") == 1;
    const struct launcher *launcher = launchers;
    const char *flux_id = environment_get(environment, "FLUX_JOB_ID");
    char text[PROC_TEXT_BYTES];

    *launch = (struct launch){ .rank = -1 };
    identify_job(environment, launch);
    while (launcher->rank && (launch->rank = whole_number(environment, launcher->rank)) < 0)
        launcher++;
    if (launch->rank < 0 && in_step && !is_terminal)
        launch->rank = whole_number(environment, "SLURM_PROCID");
    if (launch->rank < 0)
        return;

    const char *name = first_set(environment, launcher->names);
    if (!name && launcher->may_be_hydra)
        name = hydra_address(text);
    if (flux_id && (!name || !strcmp(name, flux_id))) {
        name = plain_flux_id(flux_id, text);
        name = strcmp(name, launch->job) ? name : "";
    }
    if (in_step && (!name || names_slurm_step(name, launch->job)))
        name = environment_get(environment, "SLURM_STEP_ID");
    join(launch->step, sizeof launch->step, launch->job, name ? name : "mpi");
}
