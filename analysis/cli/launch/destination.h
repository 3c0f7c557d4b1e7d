/* Where the records of a run go. */
#ifndef TACHO_CLI_LAUNCH_DESTINATION_H
#define TACHO_CLI_LAUNCH_DESTINATION_H

#include "shared/choices.h"

struct destination {
    char directory[DIRECTORY_BYTES], run[RUN_NAME_BYTES];
    char staging[DIRECTORY_BYTES]; /* where records are kept until their process ends, or "" */
    struct choices choices;
};

/* Removes from the environment what tacho chose for the job that submitted this one. Call it before
 * options are put there. */
void destination_forget_other_job(const struct launch *launch);

/* Makes the directory and names the run, for the library too. If records cannot go where they were
 * asked to, it says so and takes a temporary directory. False if there is none either. */
bool destination_choose(const struct launch *launch, struct destination *destination);

/* Makes the next run this one of a series, which has the destination's run for its name. */
void destination_export_repeat(const struct destination *destination, unsigned number);

/* Why no record could be written in the directory just now: an errno, or 0. */
int destination_test(const char *directory);

#endif
