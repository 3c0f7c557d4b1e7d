/* What a command is, found out before it starts. */
#ifndef TACHO_CLI_LAUNCH_TARGET_H
#define TACHO_CLI_LAUNCH_TARGET_H

#include <stdbool.h>

/* How much of the command the library can reach. */
enum target_reach { PROFILE_ALL, PROFILE_CHILDREN, PROFILE_NOTHING };

struct target {
    enum target_reach reach;
    const char *obstacle; /* with its remedy; NULL if there is none, or it will not start at all */
};

/* The program that a shell would run, or NULL. The caller frees it. */
char *target_find(const char *name);

/* Whether there is a file where a shell would look, executable or not. */
bool target_exists(const char *name);

/* The interpreter that a script names, or NULL. The caller frees it. */
char *target_interpreter(const char *path);

/* Whether the loader will put our library to work in the command, or in its interpreter. */
struct target target_examine(const char *name);

#endif
