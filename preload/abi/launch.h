/* What a parallel launcher or a batch system says about this process. */
#ifndef TACHO_ABI_LAUNCH_H
#define TACHO_ABI_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

enum { JOB_NAME_BYTES = 48 };

struct launch {
    int32_t rank;             /* -1 outside a parallel launch */
    char job[JOB_NAME_BYTES]; /* the same throughout a batch job; empty outside one */
    char step[64];            /* the same for all ranks of one launch; empty outside one */
};

/* The names hold only characters that are safe in a file name. */
void launch_identify(char *const *environment, struct launch *launch);

/* Whether the job was made by a command that waits for it, such as srun, salloc or flux run. */
bool launch_job_is_attended(char *const *environment);

/* Whether the program is an MPI launcher's agent on a node. srun gives those a rank too. */
bool launch_is_daemon(const char *program);

/* Replaces each other character with an underscore. */
void make_file_name(char *name);

#endif
