/* Has a crash handler with SA_ONSTACK, and computes on 2 KB fibres in threads with no alternate
 * stack: one that is older than the handler, one that is younger, and the one that installed it.
 * threads: 3
 */
#include "coroutine.h"
#include "host.h"

enum { FIBRE_BYTES = 2048, LOCAL_BYTES = 1024 };

static pthread_barrier_t around_install;

static void on_crash(int number)
{
    _exit(128 + number);
}

static void compute(void)
{
    volatile char locals[LOCAL_BYTES];
    locals[0] = 50;
    compute_for_ms(locals[0]);
}

static void *run_fibre(void *claim)
{
    struct coroutine fibre;
    coroutine_init(&fibre, compute, FIBRE_BYTES);
    coroutine_resume(&fibre);
    check(claim, stack_canary_intact(fibre.stack));
    return NULL;
}

static void *run_fibre_later(void *claim)
{
    pthread_barrier_wait(&around_install);
    pthread_barrier_wait(&around_install);
    return run_fibre(claim);
}

int main(void)
{
    compute_for_ms(1); /* lazy binding needs more stack than a fibre has */
    pthread_barrier_init(&around_install, NULL, 2);
    pthread_t older = start_thread(run_fibre_later, (char[]){ "in an older thread" });
    pthread_barrier_wait(&around_install);
    set_handler(SIGSEGV, on_crash, SA_ONSTACK);
    pthread_barrier_wait(&around_install);
    join_thread(older);
    run_thread(run_fibre, (char[]){ "in a younger thread" });
    run_fibre((char[]){ "in the main thread" });
    return verdict();
}
