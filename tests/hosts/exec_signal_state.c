/* Ignores and blocks every signal, then execs without the environment; both must be inherited.
 * threads: any
 */
#include "host.h"

#include <signal.h>
#include <unistd.h>

static int check_inherited(void)
{
    bool ignored = true, blocked = true;
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < NSIG; number++) {
        if (!is_catchable(number))
            continue;
        ignored &= signal(number, SIG_IGN) == SIG_IGN;
        blocked &= sigismember(&mask, number) == 1;
    }
    check("all still ignored", ignored);
    check("all still blocked", blocked);
    return verdict();
}

int main(int argc, char **argv)
{
    char *const nothing[] = { NULL };

    if (argc > 1)
        return check_inherited();
    for (int number = 1; number < NSIG; number++)
        if (is_catchable(number))
            set_handler(number, SIG_IGN, 0);
    block_all_signals();
    compute_for_ms(30);
    execle("/proc/self/exe", argv[0], "again", (char *)NULL, nothing);
    return 1;
}
