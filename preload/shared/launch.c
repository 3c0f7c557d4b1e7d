#include "shared/launch.h"

#include "shared/ascii.h"
#include "shared/environment.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ANCESTORS = 8, PROC_TEXT_BYTES = 512, DIGEST_CHARACTERS = 9 };

struct launcher {
    const char *rank, *size;
    const char *names[4]; /* variables that are alike for all ranks of one launch */
    bool may_be_hydra;
};

/* A launcher that starts its daemons with srun or PALS passes their rank variables on to its own
 * ranks, so those that can be nested in another come first. */
static const struct launcher launchers[] = {
    { "OMPI_COMM_WORLD_RANK",
      "OMPI_COMM_WORLD_SIZE",
      { "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid" },
      false },
    { "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", { "MPIRUN_ID" }, true },
    { "MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE", { "MPIRUN_ID" }, true },
    { "PMI_RANK", "PMI_SIZE", { "I_MPI_HYDRA_UUID", "PALS_APID", "PMI_JOBID" }, true },
    { "PMI_ID", NULL, { "I_MPI_HYDRA_UUID" }, true },
    { "PALS_RANKID", NULL, { "PALS_APID" }, false },
    { "PMIX_RANK", NULL, { "PMIX_NAMESPACE" }, false },
    { "FLUX_TASK_RANK", NULL, { NULL }, false },
    { NULL, NULL, { NULL }, false },
};
static const char *const slurm_job_variables[] = { "SLURM_JOB_ID", "SLURM_JOBID", NULL };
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

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

bool launch_is_daemon(const char *program)
{
    static const char *const daemons[] = {
        "orted",     "prted",    "hydra_pmi_proxy", "hydra_bstrap_proxy",
        "pmi_proxy", "mpispawn", "flux-broker",     NULL,
    };
    return is_among(program, daemons);
}

/* Distributions add to the usual names, as in mpirun.openmpi. */
bool launch_is_launcher(const char *program)
{
    static const char *const others[] = {
        "orterun", "prterun", "prte", "oshrun", "shmemrun", "srun", "jsrun", NULL,
    };
    return !strncmp(program, "mpirun", strlen("mpirun")) ||
           !strncmp(program, "mpiexec", strlen("mpiexec")) || is_among(program, others);
}

void make_file_name(char *name)
{
    static const char safe[] = "0123456789.-[]abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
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
static const char *plain_flux_id(const char *id, char plain[JOB_NAME_BYTES])
{
    static const char hooked_f[] = "\u0192";
    if (!id || strncmp(id, hooked_f, sizeof hooked_f - 1) != 0)
        return id;
    snprintf(plain, JOB_NAME_BYTES, "f%s", id + sizeof hooked_f - 1);
    return plain;
}

void launch_name_job(const char *id, char job[JOB_NAME_BYTES])
{
    join(job, JOB_NAME_BYTES, id, "");
}

/* NULL outside a job of Slurm, PBS, LSF or Grid Engine. The elements of an array share one job
 * number in the last two. The result may point into text. */
static const char *batch_job_id(char *const *environment, char text[JOB_NAME_BYTES])
{
    static const char *const from_grid_engine[] = { "SGE_TASK_ID", "SGE_ROOT", NULL };
    const char *id = first_set(environment, slurm_job_variables);
    int32_t index;
    if (id || (id = environment_get(environment, "PBS_JOBID")))
        return id;
    if ((id = environment_get(environment, "LSB_JOBID"))) {
        index = whole_number(environment, "LSB_JOBINDEX");
        snprintf(text, JOB_NAME_BYTES, "%s[%d]", id, index);
        return index > 0 ? text : id;
    }
    if (!first_set(environment, from_grid_engine) || !(id = environment_get(environment, "JOB_ID")))
        return NULL;
    index = whole_number(environment, "SGE_TASK_ID");
    snprintf(text, JOB_NAME_BYTES, "%s.%d", id, index);
    return index > 0 ? text : id;
}

/* Over ssh, only tacho's own variables tell a rank of its job. */
static const char *chosen_job_id(char *const *environment, char text[JOB_NAME_BYTES])
{
    const char *chosen = environment_get(environment, ENV_CHOSEN);
    const char *end = chosen ? strchr(chosen, ':') : NULL;
    snprintf(text, JOB_NAME_BYTES, "%.*s", end ? (int)(end - chosen) : 0, end ? chosen : "");
    return text;
}

static void identify_job(char *const *environment, struct launch *launch)
{
    char text[JOB_NAME_BYTES];
    const char *id = batch_job_id(environment, text);
    if (!id)
        id = plain_flux_id(first_set(environment, flux_job_variables), text);
    launch_name_job(id ? id : chosen_job_id(environment, text), launch->job);

    int32_t array = whole_number(environment, "SLURM_ARRAY_JOB_ID");
    int32_t index = whole_number(environment, "SLURM_ARRAY_TASK_ID");
    if (array >= 0 && index >= 0 && first_set(environment, slurm_job_variables))
        snprintf(launch->shown_job, sizeof launch->shown_job, "%d_%d", array, index);
    else
        memcpy(launch->shown_job, launch->job, sizeof launch->shown_job);
}

bool launch_job_is_attended(char *const *environment)
{
    static const char *const from_slurm[] = { "SLURM_STEP_ID", "SLURM_SUBMIT_HOST", NULL };
    const char *kind = environment_get(environment, "ENVIRONMENT");
    char text[JOB_NAME_BYTES];
    if (!batch_job_id(environment, text))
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

/* Under srun --pty, what is typed runs in the first task alone. NULL if no variable applies. */
static const char *slurm_size_variable(char *const *environment)
{
    if (environment_get(environment, "SLURM_PTY_PORT"))
        return NULL;
    return environment_get(environment, "SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS"
                                                                : "SLURM_NTASKS";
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

    const char *name = first_set(environment, launcher->names), *size_variable = launcher->size;
    if (!name && launcher->may_be_hydra)
        name = hydra_address(text);
    if (flux_id && (!name || !strcmp(name, flux_id))) {
        name = plain_flux_id(flux_id, text);
        name = strcmp(name, launch->job) ? name : "";
        size_variable = "FLUX_JOB_SIZE";
    }
    if (in_step && (!name || names_slurm_step(name, launch->job))) {
        name = environment_get(environment, "SLURM_STEP_ID");
        size_variable = size_variable ? size_variable : slurm_size_variable(environment);
    }
    int32_t size = size_variable ? whole_number(environment, size_variable) : 0;
    launch->size = size > launch->rank ? (uint32_t)size : 0;
    name = name ? name : NAMELESS_LAUNCH;
    join(launch->step, sizeof launch->step, launch->job, name);
}
