#include "cli/launch/supervisor.h"

#include "cli/launch/job_control.h"
#include "cli/launch/relay.h"
#include "cli/launch/target.h"
#include "cli/messages.h"
#include "shared/closing.h"
#include "util/clock.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GO_SIGNAL = SIGURG, WATCH_PERIOD_MS = 100, IDLE_TIMEOUT_S = 3600 };

/* The status of timeout(1). A shell gives a higher one for a command that a signal ended. */
enum { EXIT_TIMED_OUT = 124 };

void supervisor_exec(char **command)
{
    execvp(command[0], command);
    int error = errno;
    /* execvp also gives EACCES for a directory on PATH that is closed to us. */
    if (error == EACCES && !strchr(command[0], '/') && !target_exists(command[0]))
        error = ENOENT;
    char *path = error == ENOENT ? target_find(command[0]) : NULL;
    char *interpreter = path ? target_interpreter(path) : NULL;
    if (path)
        complain("cannot run %s: %s was not found", command[0],
                 interpreter ? interpreter : "its dynamic loader");
    else
        complain("cannot run %s: %s", command[0], error == ENOENT ? "not found" : strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

/* The new process waits for GO_SIGNAL, so that the command does not run before the helpers are
 * in place. */
static pid_t start_paused(char **command, const sigset_t *mask)
{
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
    pid_t parent = getpid(), child = fork();
    if (child < 0) {
        complain("cannot start %s: %s", command[0], strerror(errno));
        exit(EXIT_RUN_FAILED);
    }
    if (child)
        return child;

    sigset_t go;
    sigemptyset(&go);
    sigaddset(&go, GO_SIGNAL);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* SIGKILL to the supervisor cannot be passed on. */
    /* The parent may have died before that call. One in another PID namespace shows as 0. */
    if (getppid() && getppid() != parent)
        _exit(EXIT_RUN_FAILED);
    while (sigwaitinfo(&go, NULL) < 0)
        continue;
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    supervisor_exec(command);
}

/* A reader must see the end of the command's output when the command closes it. */
static void close_all_but_stderr(void)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    close_from(STDERR_FILENO + 1);
}

struct supervised supervisor_run(char **command, bool another_follows)
{
    int wait_status = 0;
    struct amendment amendment = { 0 };
    sigset_t all, original;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &original);
    pid_t child = start_paused(command, &original);
    bool may_lend_terminal = job_group_may_lend_terminal();
    if (!another_follows)
        close_all_but_stderr();

    struct stops *stops = stops_create(child);
    struct relay relay = relay_begin(child);
    relay.helpers[INSIDE] = signal_helper_start_in_group(child, command);
    relay.helpers[OUTSIDE] = signal_helper_start_outside(stops_watch, stops);
    kill(child, GO_SIGNAL);
    while (!waitpid(child, &wait_status, WNOHANG)) {
        if (may_lend_terminal)
            job_group_lend_terminal(child);
        if (!relay_may_continue_command(&relay))
            stops_follow_command(stops);
        stops_list_ended(stops, amendment.stops);
        /* Nothing tells us when the command changes its group, so we have to look. */
        relay_step(&relay, may_lend_terminal ? WATCH_PERIOD_MS / 1e3 : IDLE_TIMEOUT_S);
    }
    stops_list_ended(stops, amendment.stops);
    if (WIFSIGNALED(wait_status) || WEXITSTATUS(wait_status) >= EXIT_TIMED_OUT)
        amendment.gone_by_unix_ns = clock_unix_ns();
    if (may_lend_terminal)
        job_group_reclaim_terminal(child);
    /* The signal that ended the command may still be on its way here, and must not cost the report.
     * Ctrl-C has come already, and a second one is meant for us. */
    relay_end(&relay, &original);
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGINT)
        sigaddset(&original, WTERMSIG(wait_status));
    stops_free(stops);
    if (!another_follows || wait_status) {
        sigaddset(&original, SIGPIPE);
        sigaddset(&original, SIGXFSZ);
    }
    sigprocmask(SIG_SETMASK, &original, NULL);
    return (struct supervised){ child, wait_status, relay.was_told_to_end, amendment };
}

void supervisor_exit_as(int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, WTERMSIG(wait_status));
        prctl(PR_SET_DUMPABLE, 0); /* a core of ours would replace the command's */
        signal(WTERMSIG(wait_status), SIG_DFL);
        raise(WTERMSIG(wait_status));
        sigprocmask(SIG_UNBLOCK, &only, NULL);
    }
    exit(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}
