/* Computes in SIGEV_THREAD timer callbacks, on threads that the C library starts itself.
 * threads: any
 */
#include "host.h"

#include <semaphore.h>
#include <signal.h>
#include <time.h>

static sem_t done;

static void on_expiry(union sigval value)
{
    compute_for_ms(value.sival_int);
    sem_post(&done);
}

int main(void)
{
    struct sigevent event = { .sigev_notify = SIGEV_THREAD,
                              .sigev_notify_function = on_expiry,
                              .sigev_value.sival_int = 30 };
    const struct itimerspec once = { .it_value.tv_nsec = 1000000 };
    timer_t timer;

    sem_init(&done, 0, 0);
    require("timer_create", timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    for (int i = 0; i < 3; i++) {
        require("timer_settime", timer_settime(timer, 0, &once, NULL) == 0);
        check("callback ran", sem_wait(&done) == 0);
    }
    check("timer deleted", timer_delete(timer) == 0);
    return verdict();
}
