/* Arms a one-shot CPU-time timer on SIGPROF and on each real-time signal; each must fire once.
 * threads: 1
 */
#include "host.h"

#include <signal.h>
#include <time.h>

static volatile sig_atomic_t fired[NSIG], total;

static void count(int number)
{
    fired[number]++;
    total++;
}

static bool is_used(int number)
{
    return number == SIGPROF || number >= SIGRTMIN;
}

static void arm(int number)
{
    struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = number };
    const struct itimerspec once = { .it_value.tv_nsec = 20000000 };
    struct sigaction action = { .sa_handler = count };
    timer_t timer;

    sigfillset(&action.sa_mask);
    require("sigaction", sigaction(number, &action, NULL) == 0);
    require("timer_create", timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    require("timer_settime", timer_settime(timer, 0, &once, NULL) == 0);
}

int main(void)
{
    bool once = true;
    int armed = 0;

    for (int number = 1; number < NSIG; number++)
        if (is_used(number)) {
            arm(number);
            armed++;
        }
    /* Expiry is noticed on scheduler ticks, which a thread on a busy machine can miss. */
    for (int i = 0; i < 100 && total < armed; i++)
        compute_for_ms(10);
    compute_for_ms(30);
    for (int number = 1; number < NSIG; number++)
        once &= fired[number] == is_used(number);
    check("each timer fired once", once);
    return verdict();
}
