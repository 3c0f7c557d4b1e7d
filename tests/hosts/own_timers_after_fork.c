/* A child numbers its timers from zero again, so none of the parent's numbers may be used there.
 * threads: 18
 */
#include "host.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { BRIEF_THREADS = 8, TIMERS = 32 };

static void *leave(void *arg)
{
    return arg;
}

static void run_brief_threads(void)
{
    for (int i = 0; i < BRIEF_THREADS; i++)
        run_thread(leave, NULL);
}

static int keep_timers_through_threads(void)
{
    timer_t timers[TIMERS];
    bool all_exist = true;
    for (int i = 0; i < TIMERS; i++)
        require("timer_create",
                !timer_create(CLOCK_MONOTONIC, &(struct sigevent){ .sigev_notify = SIGEV_NONE },
                              &timers[i]));
    run_brief_threads();
    for (int i = 0; i < TIMERS; i++)
        all_exist &= !timer_delete(timers[i]);
    check("the child's timers outlive its threads", all_exist);
    return verdict();
}

int main(void)
{
    run_brief_threads();
    pid_t child = fork();
    return child ? wait_for(child) : keep_timers_through_threads();
}
