/* Makes a process that tools such as pkill, killall and pidof never take for tacho, and take for
 * the command only by its command line. See supervisor.h. */
#ifndef TACHO_CLI_LAUNCH_LOOK_ALIKE_H
#define TACHO_CLI_LAUNCH_LOOK_ALIKE_H

#include <sys/types.h>

/* A command of tacho's that is not for users. Its operands are for look_alike_begin. */
#define LOOK_ALIKE_COMMAND "run-witness"

struct look_alike {
    pid_t command;
    char *title; /* our arguments, as /proc shows them; NULL if they were not look_alike_exec's */
};

/* Replaces this process with LOOK_ALIKE_COMMAND. Returns only if that fails. */
void look_alike_exec(pid_t command, char *const *arguments);

/* Takes the arguments of main, and overwrites them. */
struct look_alike look_alike_begin(int argc, char **argv);

/* Copies the command's present command line. The context is a struct look_alike. */
void look_alike_update(void *context);

#endif
