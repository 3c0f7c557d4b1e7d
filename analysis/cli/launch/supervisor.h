/* Runs a command so that signals and job control work as they would without tacho.
 *
 * 'tacho run' has to outlive the command to print its report, so it forks. The caller then knows
 * only our pid: it sends its signals to us, and watches us to see the job stop or end. There are
 * four processes:
 *
 *   the supervisor      is this process. It blocks every signal and reads them in a loop.
 *   the command         starts in the supervisor's process group.
 *   the inside helper   is in that group too, and looks like the command (look_alike.c).
 *   the outside helper  has a group of its own, where job control does not reach it.
 *
 * The helpers (signal_helper.c) appear in ps as witness and tacho-witness. They also block every
 * signal, and list the pending ones when asked. The command is held back until both are in place.
 * Each turn of the loop in supervisor_run() then does three jobs.
 *
 * Passing signals on (relay.c). The command must get each signal exactly once. It already has one
 * that was sent to the whole group, such as Ctrl-C, or to each process in turn, as by a batch
 * system. The kernel tells us neither how a signal was addressed nor what the command received,
 * so the inside helper stands in for the command. It has the same parent, group, session and
 * cgroup, repeats the command's line, and has neither tacho's name nor its executable. Whoever
 * picks out both it and us has therefore picked the command too:
 *
 *   inside  outside  The signal was sent to                    We
 *   no      any      the supervisor, or all that are "tacho"   pass it on
 *   yes     no       the process group                         drop it
 *   yes     yes      each process in turn                      drop it
 *
 * If the inside helper could not be made to look like the command, the last row may also be
 * "pkill tacho". That signal is passed on, since twice is better than never.
 *
 * A sender may take the processes in any order, and pause between them. So we hold our signals for
 * half a second, and remember the helpers' copies as long. Each copy accounts for one signal.
 * What the command sends to us alone is meant for its parent, and goes on to ours.
 *
 * Stopping together (job_control.c). A shell sees only the supervisor, which must therefore be
 * stopped exactly while the command is. When the command stops, the supervisor stops itself by the
 * same signal. A stopped process cannot act, so the outside helper polls /proc for the two
 * remaining cases. If the command alone was continued or killed, it continues the supervisor. If
 * the supervisor alone got SIGSTOP, which cannot be caught, it stops the command.
 *
 * Following the command into a new group. Some commands, such as timeout(1), make
 * themselves the leader of a process group. Started by an interactive shell they would be the
 * leader already, and nothing would change. Under tacho the supervisor is the leader, so the job
 * splits in two. The supervisor then lends the terminal to the new group, and the relay forwards
 * the old group's signals to it instead of dropping them.
 *
 * After the report, the supervisor ends with the command's exit status or by its signal. */
#ifndef TACHO_CLI_LAUNCH_SUPERVISOR_H
#define TACHO_CLI_LAUNCH_SUPERVISOR_H

#include "read/amend.h"

#include <stdbool.h>
#include <sys/types.h>

/* Replaces this process with the command. If that fails, it exits as a shell would. */
void supervisor_exec(char **command) __attribute__((noreturn));

struct supervised {
    pid_t pid;
    int wait_status;
    bool was_told_to_end;       /* by a signal, whatever the command made of it */
    struct amendment amendment; /* for the records, once it has its run */
};

/* Runs the command to its end, passing on the signals that are sent to us and stopping when it
 * stops. It exits if the command could not be started. Unless another run follows, it closes every
 * descriptor but stderr. */
struct supervised supervisor_run(char **command, bool another_follows);

/* Ends this process as the command ended: with its exit status, or by its signal. */
void supervisor_exit_as(int wait_status) __attribute__((noreturn));

#endif
