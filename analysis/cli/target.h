/* The program that is about to be profiled. */
#ifndef TACHO_CLI_TARGET_H
#define TACHO_CLI_TARGET_H

/* The file that a shell would run for this name, or NULL. The caller frees it. */
char *target_find(const char *name);

/* Why the dynamic loader would not put our library into it, with the remedy, or NULL.
 * A script is judged by its interpreter. */
const char *target_obstacle(const char *path);

#endif
