/* A helper process that tells which signals it was sent. See supervisor.h. */
#ifndef TACHO_CLI_LAUNCH_SIGNAL_HELPER_H
#define TACHO_CLI_LAUNCH_SIGNAL_HELPER_H

#include "util/list.h"

#include <signal.h>
#include <stdbool.h>

struct signal_helper {
    pid_t pid;  /* 0 if it could not be started */
    int socket; /* -1 if it cannot be asked; readable once it has been sent a signal */
    bool looks_like_command;
};

typedef LIST(siginfo_t) signal_list;

/* Every signal must be blocked when one of these is called. A helper ends with its parent.
 * This one looks like the command if it can, and otherwise like tacho. */
struct signal_helper signal_helper_start_in_group(pid_t command, char *const *arguments);

/* This helper has a process group of its own, where job control does not reach it. It calls
 * `periodic_task` ten times a second. */
struct signal_helper signal_helper_start_outside(void (*periodic_task)(void *), void *context);

/* What runs as LOOK_ALIKE_COMMAND. It takes the arguments of main. */
int signal_helper_main(int argc, char **argv);

/* The signals that it was sent since it was last asked. The caller frees the list.
 * If we took a group's signal before this call, a helper in the group lists it now or has done so
 * before. If it lists a group's signal, our copy has arrived. */
signal_list signal_helper_ask(struct signal_helper *helper);

/* Reaps the helper if it has been killed. When the first process of a PID namespace ends, it kills
 * the others and cannot finish until they are reaped. */
void signal_helper_reap(struct signal_helper *helper);

void signal_helper_end(struct signal_helper *helper);

#endif
