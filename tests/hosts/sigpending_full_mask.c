/* Blocks every signal; it and a worker must read that mask back and find nothing pending.
 * threads: 2
 */
#include "host.h"

#include <pthread.h>
#include <signal.h>

static void *inspect(void *arg)
{
    bool blocked = true, quiet = true;
    sigset_t mask, pending;

    compute_for_ms(40);
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        blocked &= !is_catchable(number) || sigismember(&mask, number) == 1;
        quiet &= sigismember(&pending, number) != 1;
    }
    check("all blocked", blocked);
    check("none pending", quiet);
    return arg;
}

int main(void)
{
    block_all_signals();
    inspect(NULL);
    run_thread(inspect, NULL);
    return verdict();
}
