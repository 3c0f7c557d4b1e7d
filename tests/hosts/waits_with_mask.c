/* Computes with every signal blocked, then waits with none blocked. A signal held back in the
 * meantime would end the wait early.
 * threads: 1
 */
#include "host.h"

#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t alarmed;

static void note_alarm(int number)
{
    alarmed = number;
}

int main(void)
{
    const struct timespec brief = { 0, 2000000 };
    const struct itimerval soon = { .it_value.tv_usec = 10000 };
    struct epoll_event event;
    sigset_t none;

    sigemptyset(&none);
    set_handler(SIGALRM, note_alarm, 0);
    block_all_signals();

    compute_for_ms(30);
    check("ppoll timed out", ppoll(NULL, 0, &brief, &none) == 0);
    compute_for_ms(30);
    check("pselect timed out", pselect(0, NULL, NULL, NULL, &brief, &none) == 0);
    compute_for_ms(30);
    check("epoll_pwait timed out", epoll_pwait(epoll_create1(0), &event, 1, 2, &none) == 0);
    compute_for_ms(30);
    setitimer(ITIMER_REAL, &soon, NULL);
    sigsuspend(&none);
    check("sigsuspend ended by the alarm", alarmed == SIGALRM);
    return verdict();
}
