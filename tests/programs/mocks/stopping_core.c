/* Preloaded, it holds up each new thread for half of every 200 microseconds, as duty-cycle
 * throttling would. The time is the thread's own CPU time, and the clock probe never meets it. */
#include "../../support/cpu_budget.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { RUNNING_NS = 100000, STOPPED_NS = 100000 };

struct start {
    void *(*function)(void *);
    void *argument;
};

static _Thread_local timer_t timer;

static void let_run(void)
{
    timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = RUNNING_NS }, NULL);
}

static void stand_still(int number)
{
    (void)number;
    for (long long until = clock_ns(CLOCK_THREAD_CPUTIME_ID) + STOPPED_NS;
         clock_ns(CLOCK_THREAD_CPUTIME_ID) < until;)
        continue;
    let_run();
}

static void *run_throttled(void *argument)
{
    struct start start = *(struct start *)argument;
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1 };
    free(argument);
    event._sigev_un._tid = (int)syscall(SYS_gettid);
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = stand_still }, NULL);
    if (timer_create(CLOCK_MONOTONIC, &event, &timer))
        abort();
    let_run();
    void *result = start.function(start.argument);
    timer_delete(timer);
    return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    __typeof__(pthread_create) *next = dlsym(RTLD_NEXT, "pthread_create");
    struct start *start = malloc(sizeof *start);
    if (!start)
        abort();
    *start = (struct start){ function, argument };
    return next(thread, attributes, run_throttled, start);
}
