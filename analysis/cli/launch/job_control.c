#include "cli/launch/job_control.h"

#include "util/clock.h"
#include "util/list.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROC_PATH_BYTES = 320, STAT_START_BYTES = 128 };

struct stops {
    pid_t supervisor, command;
    _Atomic bool both_stopped;        /* since the supervisor last ran */
    _Atomic uint64_t stopped_unix_ns; /* when the command was found so, or 0 */
};

struct stops *stops_create(pid_t command)
{
    struct stops *stops =
        mmap(NULL, sizeof *stops, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    stops = must_exist(stops == MAP_FAILED ? NULL : stops);
    stops->supervisor = getpid();
    stops->command = command;
    return stops;
}

/* The signal that is keeping the child stopped, or 0. */
static int stop_signal_of(pid_t child)
{
    siginfo_t change = { 0 };
    waitid(P_PID, (id_t)child, &change, WSTOPPED | WNOHANG | WNOWAIT);
    return change.si_pid ? change.si_status : 0;
}

static bool is_pending(int number)
{
    sigset_t pending;
    return !sigpending(&pending) && sigismember(&pending, number);
}

static void stop_by(int number)
{
    struct sigaction before;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    bool was_changed = !sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &before);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    if (was_changed)
        sigaction(number, &before, NULL);
}

static void notice_stop(struct stops *stops)
{
    uint64_t none = 0;
    atomic_compare_exchange_strong(&stops->stopped_unix_ns, &none, clock_unix_ns());
}

void stops_list_ended(struct stops *stops, struct stop longest[MAX_STOPS])
{
    if (!stops->stopped_unix_ns || stop_signal_of(stops->command))
        return;
    struct stop ended = { atomic_exchange(&stops->stopped_unix_ns, 0), clock_unix_ns() };
    for (struct stop *kept = longest; kept < longest + MAX_STOPS; kept++)
        if (ended.end_unix_ns - ended.start_unix_ns > kept->end_unix_ns - kept->start_unix_ns) {
            struct stop shorter = *kept;
            *kept = ended;
            ended = shorter;
        }
}

void stops_follow_command(struct stops *stops)
{
    int number = stop_signal_of(stops->command);
    /* Stopping would discard a SIGCONT that is yet to be passed on. */
    if (number && !is_pending(SIGCONT)) {
        stops->both_stopped = true;
        notice_stop(stops);
        stop_by(number);
        /* The kernel ignores SIGTSTP in an orphaned group, which the command has left. */
        if (number == SIGTSTP && !is_pending(SIGCONT) && job_group_has_split(stops->command))
            killpg(stops->command, SIGCONT);
    }
    stops->both_stopped = false;
}

/* The state letter in a stat file of /proc, or 0. */
static int state_in(const char *path)
{
    char text[STAT_START_BYTES] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *name_end = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    return name_end && name_end[1] ? name_end[2] : 0;
}

static bool is_supervisor_stopped(const struct stops *stops)
{
    char path[PROC_PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/stat", stops->supervisor);
    return state_in(path) == 'T';
}

/* Any thread will do, since the main one may have ended. A command that /proc hides is taken to be
 * stopped, which leaves it alone. */
static bool is_command_stopped(const struct stops *stops)
{
    char path[PROC_PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/task", stops->command);
    DIR *threads = opendir(path);
    if (!threads)
        return true;
    int state = 0;
    for (const struct dirent *entry; state != 'T' && state != 't' && (entry = readdir(threads));) {
        snprintf(path, sizeof path, "/proc/%d/task/%s/stat", stops->command, entry->d_name);
        state = state_in(path);
    }
    closedir(threads);
    return state == 'T' || state == 't';
}

static void stop_command(const struct stops *stops)
{
    kill(stops->command, SIGSTOP);
    /* If the supervisor has run meanwhile, our SIGSTOP may have come after its SIGCONT. */
    if (!is_supervisor_stopped(stops) || stops->both_stopped)
        kill(stops->command, SIGCONT);
}

void stops_watch(void *context)
{
    struct stops *stops = context;
    if (!is_supervisor_stopped(stops))
        return;
    bool command_is_stopped = is_command_stopped(stops);
    /* The whole job may have been continued between the two looks. */
    if (!is_supervisor_stopped(stops))
        return;
    if (command_is_stopped)
        notice_stop(stops);
    /* If we too were sent SIGCONT, each process is being continued in turn. */
    if (command_is_stopped)
        stops->both_stopped = true;
    else if (stops->both_stopped || is_pending(SIGCONT))
        kill(stops->supervisor, SIGCONT);
    else
        stop_command(stops);
}

void stops_free(struct stops *stops)
{
    munmap(stops, sizeof *stops);
}

static int open_terminal(void)
{
    return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

bool job_group_has_split(pid_t command)
{
    return getpgrp() == getpid() && getpgid(command) == command;
}

bool job_group_may_lend_terminal(void)
{
    struct stat output;
    if (getpgrp() != getpid() || (!fstat(STDOUT_FILENO, &output) && S_ISFIFO(output.st_mode)))
        return false;
    int terminal = open_terminal();
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

static bool move_foreground(pid_t from, pid_t to)
{
    int terminal = open_terminal();
    if (terminal < 0)
        return false;
    bool moved = tcgetpgrp(terminal) == from && !tcsetpgrp(terminal, to);
    close(terminal);
    return moved;
}

void job_group_lend_terminal(pid_t command)
{
    /* A process that used the terminal before it was lent has been stopped for that. */
    if (job_group_has_split(command) && move_foreground(getpgrp(), command))
        killpg(command, SIGCONT);
}

void job_group_reclaim_terminal(pid_t command)
{
    move_foreground(command, getpgrp());
}
