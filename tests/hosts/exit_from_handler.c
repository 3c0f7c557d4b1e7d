/* Calls exit in the handler of a CPU-time signal, which may arrive on the same tick as a sample.
 * hook: work
 * status: 6
 * threads: 1
 */
#include "host.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static void leave(int number)
{
    (void)number;
    exit(6);
}

HOOKED static void work(void)
{
    compute_steps(100);
}

int main(void)
{
    const struct itimerval once = { .it_value.tv_usec = 40000 };

    work();
    puts("exit flushes this line");
    set_handler(SIGVTALRM, leave, 0);
    require("setitimer", setitimer(ITIMER_VIRTUAL, &once, NULL) == 0);
    for (;;)
        work();
}
