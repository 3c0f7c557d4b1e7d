/* The output directory and the run's name that a process takes from its environment.
 *
 * A batch job inherits the environment that it was submitted from, but what tacho chose there must
 * not hold for it. So whoever exports a choice also exports TACHO_CHOSEN=JOB:RUN:DIRECTORY. A
 * variable with the value that is given there is tacho's choice for that job; any other is the
 * user's, and holds everywhere. The Slurm prolog and tacho-job follow the same rule. */
#ifndef TACHO_SHARED_CHOICES_H
#define TACHO_SHARED_CHOICES_H

#include "shared/directory.h"

enum { CHOSEN_BYTES = JOB_NAME_BYTES + RUN_NAME_BYTES + DIRECTORY_BYTES };

struct choices {
    const char *output, *run;           /* NULL if they are yet to be chosen */
    bool output_is_users, run_is_users; /* not tacho's own choice */
    char job[JOB_NAME_BYTES];           /* that tacho's choices are for */
};

struct choices choices_inherit(char *const *environment, const struct launch *launch);

/* The value of TACHO_CHOSEN that goes with exporting this directory and this name. */
void choices_describe(const struct choices *choices, const char *output, const char *run,
                      char text[CHOSEN_BYTES]);

#endif
