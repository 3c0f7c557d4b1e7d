/* Forks in a signal handler that interrupted a worker; the child returns from the handler.
 * threads: 3
 */
#include "host.h"

#include <signal.h>
#include <unistd.h>

static volatile pid_t child = -1;

static void fork_here(int number)
{
    (void)number;
    child = fork();
}

static void *work(void *arg)
{
    raise(SIGUSR1);
    compute_for_ms(30);
    if (child == 0)
        _exit(5);
    return arg;
}

int main(void)
{
    set_handler(SIGUSR1, fork_here, 0);
    run_thread(work, NULL);
    check("child status", wait_for(child) == 5);
    return verdict();
}
