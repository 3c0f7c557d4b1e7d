/* Leaves a hooked call by siglongjmp from a timer's handler, at whatever instruction it strikes.
 * hook: work
 * threads: 1
 */
#include "host.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

enum { ESCAPES = 100 };

static sigjmp_buf escape;
static volatile sig_atomic_t escaped;

static void jump_out(int number)
{
    escaped++;
    siglongjmp(escape, number);
}

HOOKED static int work(int value)
{
    compute_steps(10);
    return value + 1;
}

int main(void)
{
    static const struct itimerval soon = { .it_value.tv_usec = 500 };

    work(0);
    set_handler(SIGALRM, jump_out, 0);
    sigsetjmp(escape, 1);
    if (escaped < ESCAPES) {
        setitimer(ITIMER_REAL, &soon, NULL);
        for (;;)
            work(0);
    }
    compute_for_ms(30);
    check("calls still return", work(41) == 42);
    return verdict();
}
