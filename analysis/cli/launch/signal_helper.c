#include "cli/launch/signal_helper.h"

#include "cli/launch/look_alike.h"
#include "cli/messages.h"
#include "shared/closing.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TASK_PERIOD_MS = 100, ANSWER_TIMEOUT_MS = 20, NEWS = -1 };

struct role {
    bool leaves_group;
    void (*periodic_task)(void *);
    void *context;
    pid_t command;
    char *const *arguments; /* of the command, if the helper is to look like it */
};

static const struct signal_helper no_helper = { .socket = -1 };

/* An answer is one message for each pending signal, and then one for signal 0. */
static void answer(int socket)
{
    sigset_t all;
    siginfo_t info;
    sigfillset(&all);
    while (sigtimedwait(&all, &info, &(struct timespec){ 0 }) > 0)
        send(socket, &info, sizeof info, MSG_NOSIGNAL);
    send(socket, &(siginfo_t){ 0 }, sizeof info, MSG_NOSIGNAL);
}

/* Between answers it sends at most one message, for signal NEWS, and leaves its signals pending.
 * So it never fills the socket, and its signals merge as those of a stopped parent do. */
static __attribute__((noreturn)) void serve(void (*periodic_task)(void *), void *context)
{
    sigset_t all;
    sigfillset(&all);
    struct pollfd sources[] = { { STDIN_FILENO, POLLIN, 0 }, { signalfd(-1, &all, 0), POLLIN, 0 } };
    for (bool has_told = false;;) {
        char question;
        if (poll(sources, has_told ? 1 : 2, periodic_task ? TASK_PERIOD_MS : -1) <= 0) {
            if (periodic_task)
                periodic_task(context);
        } else if (!sources[0].revents) {
            send(STDIN_FILENO, &(siginfo_t){ .si_signo = NEWS }, sizeof(siginfo_t), MSG_NOSIGNAL);
            has_told = true;
        } else if (recv(STDIN_FILENO, &question, 1, 0) > 0) {
            answer(STDIN_FILENO);
            has_told = false;
        } else {
            _exit(EXIT_SUCCESS);
        }
    }
}

int signal_helper_main(int argc, char **argv)
{
    struct look_alike self = look_alike_begin(argc, argv);
    if (!self.title)
        refuse(LOOK_ALIKE_COMMAND " is only for tacho's own use");
    serve(look_alike_update, &self);
}

static __attribute__((noreturn)) void take_role(int socket, const struct role *role)
{
    prctl(PR_SET_NAME, "tacho-witness");
    if (role->leaves_group)
        setpgid(0, 0);
    /* With no other descriptor open, it holds no pipe and sees the end of its parent. */
    dup2(socket, STDIN_FILENO);
    fcntl(STDIN_FILENO, F_SETFD, 0);
    close_from(STDIN_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!role->arguments)
        serve(role->periodic_task, role->context);
    look_alike_exec(role->command, role->arguments);
    _exit(EXIT_FAILURE);
}

static struct signal_helper start(const struct role *role)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
        return no_helper;
    pid_t pid = fork();
    if (!pid)
        take_role(ends[1], role);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return no_helper;
    }
    /* Its first answer shows that it is in place. */
    struct signal_helper helper = { pid, ends[0], role->arguments };
    free(signal_helper_ask(&helper).at);
    return helper;
}

struct signal_helper signal_helper_start_in_group(pid_t command, char *const *arguments)
{
    struct signal_helper helper =
        start(&(struct role){ .command = command, .arguments = arguments });
    if (helper.socket >= 0)
        return helper;
    signal_helper_end(&helper);
    return start(&(struct role){ 0 });
}

struct signal_helper signal_helper_start_outside(void (*periodic_task)(void *), void *context)
{
    return start(
        &(struct role){ .leaves_group = true, .periodic_task = periodic_task, .context = context });
}

/* Linux signals the members of a group one by one, holding its task list lock for reading.
 * setpgid takes that lock for writing, even when it changes nothing or fails. */
static void await_signals_under_way(void)
{
    setpgid(0, getpgrp());
}

/* A SIGSTOP to the group stops the helper too, and the SIGCONT may have been for us alone.
 * The value tells our SIGCONT from that one. */
static void wake_if_stopped(pid_t pid)
{
    siginfo_t change = { 0 };
    if (!waitid(P_PID, (id_t)pid, &change, WSTOPPED | WNOHANG) && change.si_pid)
        sigqueue(pid, SIGCONT, (union sigval){ .sival_int = pid });
}

static bool receive(struct signal_helper *helper, siginfo_t *info)
{
    while (!poll(&(struct pollfd){ helper->socket, POLLIN, 0 }, 1, ANSWER_TIMEOUT_MS))
        wake_if_stopped(helper->pid);
    if (recv(helper->socket, info, sizeof *info, 0) == sizeof *info)
        return info->si_signo;
    close(helper->socket);
    helper->socket = -1;
    return false;
}

signal_list signal_helper_ask(struct signal_helper *helper)
{
    signal_list signals = { 0 };
    if (helper->socket < 0)
        return signals;
    await_signals_under_way();
    send(helper->socket, "?", 1, MSG_NOSIGNAL);
    for (siginfo_t info; receive(helper, &info);)
        if (info.si_signo != NEWS)
            *list_add(&signals) = info;
    await_signals_under_way();
    return signals;
}

void signal_helper_reap(struct signal_helper *helper)
{
    if (helper->pid && waitpid(helper->pid, NULL, WNOHANG))
        helper->pid = 0;
}

void signal_helper_end(struct signal_helper *helper)
{
    if (helper->socket >= 0)
        close(helper->socket);
    if (helper->pid && !kill(helper->pid, SIGKILL))
        waitpid(helper->pid, NULL, 0);
    *helper = no_helper;
}
