/* Each trial is a thread of its own, so its row in the profile needs no symbol and no phase. */
#include "cli/workload/program.h"

#include "cli/messages.h"
#include "cli/workload/kernels.h"
#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { MAX_CPUS = 8192, MAX_ALONE = 16, STACK_BYTES = 256 * 1024, SLEEP_NS = 10000 };

static const double together_s = 0.25, all_alone_s = 2.4, longest_alone_s = 0.1, sleeping_s = 0.05;

/* On a busy node a thread gets this many times its CPU time to finish in. */
static const double patience = 3;

typedef LIST(uint32_t) cpu_list;

struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    double cpu_s;
    struct trial trial;
};

static bool has_time_left(double cpu_s, double started_s)
{
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID) < cpu_s &&
           clock_seconds(CLOCK_MONOTONIC) < started_s + patience * cpu_s;
}

static void must_succeed(int error, const char *what)
{
    if (!error)
        return;
    complain("the load cannot %s: %s", what, strerror(error));
    exit(EXIT_FAILURE);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    kernel_fn *kernel = workload_kernel(worker->trial.kernel);
    worker->trial.tid = (uint32_t)gettid();
    pthread_barrier_wait(worker->start);
    double started_s = clock_seconds(CLOCK_MONOTONIC);
    do
        worker->trial.flops += kernel();
    while (has_time_left(worker->cpu_s, started_s));
    return NULL;
}

static void start_pinned(struct worker *worker)
{
    cpu_set_t *only = must_exist(CPU_ALLOC(MAX_CPUS));
    pthread_attr_t attributes;

    CPU_ZERO_S(CPU_ALLOC_SIZE(MAX_CPUS), only);
    CPU_SET_S(worker->trial.cpu, CPU_ALLOC_SIZE(MAX_CPUS), only);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    must_succeed(pthread_attr_setaffinity_np(&attributes, CPU_ALLOC_SIZE(MAX_CPUS), only),
                 "pin a thread");
    must_succeed(pthread_create(&worker->thread, &attributes, work, worker),
                 "start a pinned thread");
    pthread_attr_destroy(&attributes);
    CPU_FREE(only);
}

/* Runs the kernel on all these CPUs at once. */
static void run_trials(const uint32_t *cpus, size_t count, struct trial trial, double cpu_s)
{
    struct worker *workers = allocate(count, sizeof *workers);
    pthread_barrier_t start;

    must_succeed(pthread_barrier_init(&start, NULL, (unsigned)count), "make a barrier");
    for (size_t i = 0; i < count; i++) {
        trial.cpu = cpus[i];
        workers[i] = (struct worker){ .start = &start, .cpu_s = cpu_s, .trial = trial };
        start_pinned(&workers[i]);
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
    test->tid = (uint32_t)gettid();
    prctl(PR_SET_TIMERSLACK, 1);
    do {
        test->interrupted += nanosleep(&(struct timespec){ 0, SLEEP_NS }, NULL) && errno == EINTR;
        test->sleeps++;
    } while (clock_seconds(CLOCK_THREAD_CPUTIME_ID) < sleeping_s &&
             clock_seconds(CLOCK_MONOTONIC) < started_s + 10 * sleeping_s);
    return NULL;
}

static cpu_list allowed_cpus(void)
{
    cpu_set_t *allowed = must_exist(CPU_ALLOC(MAX_CPUS));
    cpu_list cpus = { 0 };
    must_succeed(sched_getaffinity(0, CPU_ALLOC_SIZE(MAX_CPUS), allowed) ? errno : 0,
                 "list the allowed CPUs");
    for (uint32_t cpu = 0; cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, CPU_ALLOC_SIZE(MAX_CPUS), allowed))
            *list_add(&cpus) = cpu;
    CPU_FREE(allowed);
    return cpus;
}

/* A large node gets an even spread of its CPUs. */
static void run_singly(cpu_list cpus, const enum kernel *kernels, size_t kernel_count)
{
    size_t count = cpus.count < MAX_ALONE ? cpus.count : MAX_ALONE;
    double cpu_s = fmin(longest_alone_s, all_alone_s / (double)(count * kernel_count));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < kernel_count; k++)
            run_trials(&cpus.at[i * cpus.count / count], 1,
                       (struct trial){ .stage = STAGE_ALONE, .kernel = kernels[k] }, cpu_s);
}

int workload_main(int argc, char **argv)
{
    struct sleep_test sleep_test = { 0 };
    enum kernel kernels[KERNELS];
    size_t kernel_count = 0;
    pthread_t sleeper;

    if (argc > 1 || isatty(STDOUT_FILENO))
        refuse("%s is run by 'tacho check'", argv[0]);
    for (enum kernel kernel = 0; kernel < KERNELS; kernel++)
        if (workload_kernel(kernel))
            kernels[kernel_count++] = kernel;
    must_succeed(pthread_create(&sleeper, NULL, test_sleeps, &sleep_test), "start a thread");
    pthread_join(sleeper, NULL);
    fwrite(&sleep_test, sizeof sleep_test, 1, stdout);

    cpu_list cpus = allowed_cpus();
    run_singly(cpus, kernels, kernel_count);
    for (size_t k = 0; k < kernel_count; k++)
        run_trials(cpus.at, cpus.count,
                   (struct trial){ .stage = STAGE_TOGETHER, .kernel = kernels[k] }, together_s);
    free(cpus.at);
    return finish_output(EXIT_SUCCESS);
}
