/* Setting up the environment in which a command gets profiled. */
#ifndef TACHO_CLI_INJECTION_H
#define TACHO_CLI_INJECTION_H

#include "abi/directory.h"

/* Adds libtacho.so to LD_PRELOAD. False, after saying why, if it cannot be found. */
bool injection_add_library(void);

struct destination {
    char directory[DIRECTORY_BYTES], run[RUN_NAME_BYTES];
    char staging[DIRECTORY_BYTES]; /* where records are kept until their process ends, or "" */
};

/* Makes the directory and names the run, for the library too. If records cannot go where they were
 * asked to, it says so and takes a temporary directory. False if there is none either. */
bool injection_choose_destination(const struct launch *launch, struct destination *destination);

/* Why no record could be written in the directory just now: an errno, or 0. */
int injection_test_directory(const char *directory);

#endif
