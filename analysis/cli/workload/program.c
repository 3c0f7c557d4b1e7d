/* Each trial is a thread of its own, so its row in the profile needs no symbol and no phase. */
#include "cli/workload/program.h"

#include "check/load/chain.h"
#include "check/load/kernels.h"
#include "check/load/proof_kernels.h"
#include "cli/messages.h"
#include "cli/usage.h"
#include "util/clock.h"
#include "util/cpus.h"
#include "util/numbers.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ALONE = 16, SLEEP_NS = 10000, LEAST_CHAINS = 8 };

static const double together_s = 0.25, all_alone_s = 2.4, longest_alone_s = 0.1, sleeping_s = 0.05;
static const double proof_s = 0.01, chain_s = 0.08;

/* On a busy node a thread gets this many times its CPU time to finish in. */
static const double max_wall_per_cpu_s = 3;

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    kernel_fn *loop;
    double seconds; /* of CPU time, but of wall time in a hold */
    struct trial trial;
};

static bool has_time_left(const struct worker *worker, double started_s)
{
    double wall_s = clock_seconds(CLOCK_MONOTONIC) - started_s;
    if (worker->trial.purpose == PURPOSE_HOLD)
        return wall_s < worker->seconds;
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID) < worker->seconds &&
           wall_s < max_wall_per_cpu_s * worker->seconds;
}

static void must_succeed(int error, const char *what)
{
    if (!error)
        return;
    complain("the load cannot %s: %s", what, strerror(error));
    exit(EXIT_FAILURE);
}

/* Other work, interrupts and a hypervisor hold up some of the chains, and throttling holds up all.
 * So this takes the upper quartile. */
static double usual_duty(const struct worker *worker, double started_s)
{
    LIST(double) duties = { 0 };
    for (int failures = 0; failures < LEAST_CHAINS && has_time_left(worker, started_s);) {
        double duty = worker->loop();
        if (isnan(duty))
            failures++;
        else
            *list_add(&duties) = fmin(duty, 1);
    }
    sort_numbers(duties.at, duties.count);
    double usual = duties.count < LEAST_CHAINS ? NAN : duties.at[duties.count * 3 / 4];
    free(duties.at);
    return usual;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    worker->trial.tid = (uint32_t)syscall(SYS_gettid);
    pthread_barrier_wait(worker->start);
    double started_s = clock_seconds(CLOCK_MONOTONIC);
    if (worker->trial.purpose == PURPOSE_CHAIN) {
        worker->trial.duty = usual_duty(worker, started_s);
        return NULL;
    }
    do
        worker->trial.flops += worker->loop();
    while (has_time_left(worker, started_s));
    return NULL;
}

static kernel_fn *loop_of(struct trial trial)
{
    if (trial.purpose == PURPOSE_PROOF)
        return proof_kernel(trial.width, trial.precision);
    return trial.purpose == PURPOSE_CHAIN ? chain_duty : workload_kernel(trial.kernel);
}

/* Runs the trial on all these CPUs at once, if they can run it. */
static void run_trials(const uint32_t *cpus, size_t count, struct trial trial, double seconds)
{
    kernel_fn *loop = loop_of(trial);
    if (!loop)
        return;
    struct worker *workers = allocate(count, sizeof *workers);
    pthread_barrier_t start;

    must_succeed(pthread_barrier_init(&start, NULL, (unsigned)count), "make a barrier");
    for (size_t i = 0; i < count; i++) {
        trial.cpu = cpus[i];
        workers[i] =
            (struct worker){ .start = &start, .loop = loop, .seconds = seconds, .trial = trial };
        must_succeed(start_pinned_thread(&workers[i].thread, cpus[i], work, &workers[i]),
                     "start a pinned thread");
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        fwrite(&workers[i].trial, sizeof trial, 1, stdout);
    }
    pthread_barrier_destroy(&start);
    free(workers);
}

/* Nearly all of this thread's CPU time is spent entering and leaving sleeps, which is where a
 * kernel that fires CPU-time timers from the tick would interrupt them. */
static void *test_sleeps(void *argument)
{
    struct sleep_test *test = argument;
    double started_s = clock_seconds(CLOCK_MONOTONIC);
    test->tid = (uint32_t)syscall(SYS_gettid);
    prctl(PR_SET_TIMERSLACK, 1);
    do {
        test->interrupted += nanosleep(&(struct timespec){ 0, SLEEP_NS }, NULL) && errno == EINTR;
        test->sleeps++;
    } while (clock_seconds(CLOCK_THREAD_CPUTIME_ID) < sleeping_s &&
             clock_seconds(CLOCK_MONOTONIC) < started_s + 10 * sleeping_s);
    return NULL;
}

/* Loads one CPU at a time. On a large node, only some evenly spaced CPUs are tried. */
static void run_singly(cpu_list cpus, const enum kernel *kernels, size_t kernel_count)
{
    size_t count = cpus.count < MAX_ALONE ? cpus.count : MAX_ALONE;
    double cpu_s = fmin(longest_alone_s, all_alone_s / (double)(count * kernel_count));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < kernel_count; k++)
            run_trials(&cpus.at[i * cpus.count / count], 1,
                       (struct trial){ .stage = STAGE_ALONE, .kernel = kernels[k] }, cpu_s);
}

static void hold(cpu_list cpus, enum kernel kernel, double held_s)
{
    struct trial trial = { .purpose = PURPOSE_HOLD, .kernel = kernel };
    for (; trial.step < HELD_STEPS; trial.step++)
        run_trials(cpus.at, cpus.count, trial, held_s / HELD_STEPS);
}

static void run_proofs(uint32_t cpu)
{
    struct trial trial = { .purpose = PURPOSE_PROOF };
    for (trial.width = 0; trial.width < WIDTHS; trial.width++)
        for (trial.precision = 0; trial.precision < PROVED_PRECISIONS; trial.precision++)
            run_trials(&cpu, 1, trial, proof_s);
}

int workload_main(int argc, char **argv)
{
    struct sleep_test sleep_test = { 0 };
    enum kernel kernels[KERNELS] = { KERNEL_SCALAR };
    size_t kernel_count = 0;
    pthread_t sleeper;

    if (argc > 2 || isatty(STDOUT_FILENO))
        refuse("%s is run by 'tacho check'", argv[0]);
    double held_s = argc > 1 ? usage_number(argv[0], argv[1], "") : 0;
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (workload_kernel(kernel))
            kernels[kernel_count++] = kernel;
    must_succeed(pthread_create(&sleeper, NULL, test_sleeps, &sleep_test), "start a thread");
    pthread_join(sleeper, NULL);
    fwrite(&sleep_test, sizeof sleep_test, 1, stdout);

    cpu_list cpus = { 0 };
    must_succeed(list_allowed_cpus(&cpus), "list the allowed CPUs");
    run_singly(cpus, kernels, kernel_count);
    for (size_t k = 0; k < kernel_count; k++)
        run_trials(cpus.at, cpus.count,
                   (struct trial){ .stage = STAGE_TOGETHER, .kernel = kernels[k] }, together_s);
    if (held_s > 0)
        hold(cpus, kernels[kernel_count - 1], held_s);
    run_trials(cpus.at, cpus.count, (struct trial){ .purpose = PURPOSE_CHAIN }, chain_s);
    run_proofs(cpus.at[0]);
    free(cpus.at);
    return finish_output(EXIT_SUCCESS);
}
