/* Handles every signal, the real-time ones included, and queues each to itself once while it is
 * blocked. Each must arrive once, with its value, and only after it is unblocked.
 * threads: 1
 */
#include "host.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t received[NSIG], wrong_values;

static void receive(int number, siginfo_t *info, void *context)
{
    (void)context;
    received[number]++;
    wrong_values += info->si_value.sival_int != 1000 + number;
}

int main(void)
{
    struct sigaction action = { .sa_sigaction = receive, .sa_flags = SA_SIGINFO };
    bool held = true, once = true;

    for (int number = 1; number < NSIG; number++)
        if (is_catchable(number))
            require("sigaction", sigaction(number, &action, NULL) == 0);
    compute_for_ms(30);
    for (int number = 1; number < NSIG; number++) {
        sigset_t one;
        if (!is_catchable(number))
            continue;
        sigemptyset(&one);
        sigaddset(&one, number);
        sigprocmask(SIG_BLOCK, &one, NULL);
        sigqueue(getpid(), number, (union sigval){ .sival_int = 1000 + number });
        compute_for_ms(1);
        held &= received[number] == 0;
        sigprocmask(SIG_UNBLOCK, &one, NULL);
        once &= received[number] == 1;
    }
    check("held while blocked", held);
    check("delivered once", once);
    check("values intact", wrong_values == 0);
    return verdict();
}
