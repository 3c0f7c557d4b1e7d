#include "cli/launch/supervisor.h"

#include "cli/launch/target.h"
#include "cli/messages.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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

/* Job control stops us along with the command, so those signals keep their default. */
static sigset_t relayed_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    return signals;
}

/* What the terminal sends goes to the whole process group, so the command has it already. */
static bool is_for_us_alone(const siginfo_t *info, pid_t child)
{
    if (info->si_signo == SIGCHLD)
        return false;
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_code <= SI_USER && info->si_pid != child && info->si_pid != getpid();
}

static void pass_on(const siginfo_t *info, pid_t child)
{
    if (info->si_code == SI_QUEUE)
        sigqueue(child, info->si_signo, info->si_value);
    else
        kill(child, info->si_signo);
}

pid_t supervisor_run(char **command, int *wait_status)
{
    sigset_t relayed = relayed_signals(), original;
    struct sigaction on_child;
    siginfo_t info;

    sigprocmask(SIG_BLOCK, &relayed, &original);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &on_child);
    pid_t child = fork();
    if (child < 0) {
        complain("cannot start %s: %s", command[0], strerror(errno));
        exit(EXIT_RUN_FAILED);
    }
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
        sigaction(SIGCHLD, &on_child, NULL);
        sigprocmask(SIG_SETMASK, &original, NULL);
        supervisor_exec(command);
    }
    /* A reader must see the end of the command's output when the command closes it. */
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    while (!waitpid(child, wait_status, WNOHANG))
        if (sigwaitinfo(&relayed, &info) > 0 && is_for_us_alone(&info, child))
            pass_on(&info, child);
    while (sigtimedwait(&relayed, NULL, &(struct timespec){ 0 }) > 0)
        continue;
    sigaddset(&original, SIGPIPE);
    sigaddset(&original, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &original, NULL);
    return child;
}

void supervisor_end_like(int wait_status)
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
