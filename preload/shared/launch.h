/* What a parallel launcher or a batch system says about this process. */
#ifndef TACHO_SHARED_LAUNCH_H
#define TACHO_SHARED_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

#define NAMELESS_LAUNCH "mpi"

enum { JOB_NAME_BYTES = 48, STEP_NAME_BYTES = 64 };

struct launch {
    int32_t rank;               /* -1 outside a parallel launch */
    uint32_t size;              /* how many ranks it has; 0 if the launcher does not say */
    char job[JOB_NAME_BYTES];   /* the same throughout a batch job; empty outside one */
    char step[STEP_NAME_BYTES]; /* the same for all ranks of one launch; empty outside one */
    /* The job as the scheduler shows it. That differs only in a Slurm array, whose element 42_3
     * has a number too. Only the number identifies it: the jobs that it submits inherit 42_3. */
    char shown_job[JOB_NAME_BYTES];
};

/* The names hold only characters that are safe in a file name. */
void launch_identify(char *const *environment, struct launch *launch);

/* The name that launch_identify makes of a scheduler's id. */
void launch_name_job(const char *id, char job[JOB_NAME_BYTES]);

/* Whether the job was made by a command that waits for it, such as srun, salloc or flux run. */
bool launch_job_is_attended(char *const *environment);

/* Whether the program is an MPI launcher's agent on a node. srun gives those a rank too. */
bool launch_is_daemon(const char *program);

/* Whether the program is the command that starts a launch, and waits for it. */
bool launch_is_launcher(const char *program);

/* Replaces each other character with an underscore. */
void make_file_name(char *name);

#endif
