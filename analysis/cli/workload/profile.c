#include "cli/workload/profile.h"

#include "cli/launch/destination.h"
#include "cli/launch/injection.h"
#include "cli/merge.h"
#include "cli/messages.h"
#include "cli/workload/program.h"
#include "shared/environment.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/strings.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The load ends itself long before this and the hold are over, unless a pinned thread never gets to
 * run on its CPU. */
enum { TIMEOUT_S = 30 };

/* What the load usually takes besides the hold. */
enum { USUAL_S = 3 };

/* The sensors are read this often, so that a short load is seen too. */
static const struct timespec tick = { .tv_nsec = 250000000 };

static char *make_directory(void)
{
    const char *parents[] = { directory_temporary(environ), "/dev/shm", "/tmp" };
    int first_error = 0;
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        char *path = string_format("%s/tacho-check-XXXXXX", parents[i]);
        int error = mkdtemp(path) ? destination_test(path) : errno;
        if (!error)
            return path;
        first_error = first_error ? first_error : error;
        rmdir(path);
        free(path);
    }
    complain("cannot write records to %s: %s; set TMPDIR", parents[0], strerror(first_error));
    return NULL;
}

/* Of the user's settings only the choice of PAPI stays: it is one of the things being checked. */
static bool prepare_environment(const char *directory)
{
    static const char *const unwanted[] = { ENV_EVENTS, ENV_EXCLUDE, ENV_DISABLE, ENV_MODE,
                                            ENV_RUN };
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        unsetenv(unwanted[i]);
    setenv(ENV_OUTPUT, directory, 1);
    setenv(ENV_SCRATCH, "off", 1);
    setenv(ENV_INTERVAL, "2", 1);
    setenv(ENV_FLOPS, flops_mode_names[FLOPS_COUNTERS], 1);
    setenv(ENV_SYMBOLS, WORKLOAD_HOOKED_FUNCTION, 1);
    return injection_add_library();
}

/* The signals that would end us, where the caller has not chosen to ignore them. */
static sigset_t ending_signals(void)
{
    static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGPIPE };
    struct sigaction action;
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!sigaction(numbers[i], NULL, &action) && action.sa_handler != SIG_IGN)
            sigaddset(&signals, numbers[i]);
    return signals;
}

static void __attribute__((noreturn))
become_workload(int log_fd, double held_s, const sigset_t *mask)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (dup2(log_fd, STDOUT_FILENO) >= 0)
        execl("/proc/self/exe", "tacho", WORKLOAD_COMMAND, string_format("%g", held_s), NULL);
    complain("cannot start the load: %s", strerror(errno));
    _exit(EXIT_FAILURE);
}

static bool shows_progress(double held_s)
{
    return held_s > 0 && isatty(STDERR_FILENO);
}

static void show_progress(double waited_s, double held_s)
{
    if (shows_progress(held_s))
        fprintf(stderr, "\rLoading the CPUs: %d s of about %.0f", (int)waited_s, held_s + USUAL_S);
}

static void clear_progress(double held_s)
{
    enum { PROGRESS_COLUMNS = 48 };
    if (shows_progress(held_s))
        fprintf(stderr, "\r%*s\r", PROGRESS_COLUMNS, "");
}

/* The caller has blocked the signals. One that arrives is left pending, so that it ends us after we
 * have cleaned up. */
static bool await_workload(pid_t child, struct workload_log *log, const sigset_t *signals)
{
    double waited_s = 0, held_s = log->held_s;
    int status = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        show_progress(waited_s, held_s);
        int number = sigtimedwait(signals, NULL, &tick);
        bool has_ticked = number < 0 && errno == EAGAIN;
        waited_s += has_ticked ? (double)tick.tv_nsec / 1e9 : 0;
        sensors_sample(&log->sensors, clock_seconds(CLOCK_MONOTONIC));
        if (number == SIGCHLD || (number < 0 && waited_s < TIMEOUT_S + held_s))
            continue;
        clear_progress(held_s);
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
        if (number > 0)
            raise(number);
        else
            complain("the load did not finish in %.0f s: some CPU never ran it; look for a "
                     "real-time task, or leave that CPU out with taskset",
                     waited_s);
        return false;
    }
    clear_progress(held_s);
    if (WIFSIGNALED(status))
        complain("the load was ended by a signal: %s", strsignal(WTERMSIG(status)));
    return status == 0;
}

static bool is_well_formed(const struct trial *trial)
{
    return trial->purpose < PURPOSES && trial->stage < STAGES && trial->kernel < KERNELS &&
           trial->width < WIDTHS && trial->precision < PROVED_PRECISIONS &&
           trial->step < HELD_STEPS;
}

static bool read_log(FILE *file, struct workload_log *log)
{
    struct trial trial;
    rewind(file);
    if (fread(&log->sleep_test, sizeof log->sleep_test, 1, file) == 1)
        while (fread(&trial, sizeof trial, 1, file) == 1 && is_well_formed(&trial))
            *list_add(&log->trials) = trial;
    if (!log->trials.count || !feof(file))
        complain("the load's log is damaged; is something else in LD_PRELOAD writing to stdout?");
    return log->trials.count && feof(file);
}

/* If the CPUs cannot be listed, the load says so. */
static struct sensors start_sensors(void)
{
    cpu_list cpus = { 0 };
    list_allowed_cpus(&cpus);
    struct sensors sensors = sensors_start("", cpus, clock_seconds(CLOCK_MONOTONIC));
    free(cpus.at);
    return sensors;
}

static bool run_workload(struct workload_log *log, const sigset_t *signals,
                         const sigset_t *original_mask)
{
    log->sensors = start_sensors();
    int fd = memfd_create("tacho-load-log", 0);
    pid_t child = fd < 0 ? -1 : fork();
    if (!child)
        become_workload(fd, log->held_s, original_mask);
    if (child < 0) {
        complain("cannot start the load: %s", strerror(errno));
        return false;
    }
    FILE *file = must_exist(fdopen(fd, "r"));
    bool succeeded = await_workload(child, log, signals) && read_log(file, log);
    sensors_stop(&log->sensors);
    fclose(file);
    return succeeded;
}

bool workload_profile(struct report *report, struct workload_log *log, double held_s)
{
    sigset_t signals = ending_signals(), original;
    *report = (struct report){ 0 };
    *log = (struct workload_log){ .held_s = held_s };
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &original);

    char *directory = make_directory();
    bool succeeded = directory && prepare_environment(directory) &&
                     run_workload(log, &signals, &original) &&
                     !merge_records(report, &directory, 1, build_defaults());
    if (directory && !remove_tree(directory))
        complain("cannot remove %s: %s", directory, strerror(errno));
    free(directory);
    sigprocmask(SIG_SETMASK, &original, NULL);
    return succeeded;
}
