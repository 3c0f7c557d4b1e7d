/* Overflows a worker's stack through a hooked function and recovers on an alternate stack.
 * hook: descend
 * threads: 2
 */
#include "host.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

enum { ALTERNATE_BYTES = 64 * 1024, WORKER_BYTES = 256 * 1024, ROUNDS = 3 };

static sigjmp_buf recovery;
static int overflows;

static void recover(int number)
{
    compute_for_ms(20);
    overflows++;
    siglongjmp(recovery, number);
}

HOOKED static int descend(int depth) // NOLINT(misc-no-recursion): overflows on purpose
{
    volatile int locals[64] = { depth };
    return depth == WORKER_BYTES ? 0 : descend(depth + 1) + locals[0];
}

static void *work(void *arg)
{
    const stack_t own = { .ss_sp = stack_create(ALTERNATE_BYTES), .ss_size = ALTERNATE_BYTES };

    require("sigaltstack", sigaltstack(&own, NULL) == 0);
    sigsetjmp(recovery, 1);
    descend(overflows < ROUNDS ? 0 : WORKER_BYTES);
    return arg;
}

int main(void)
{
    pthread_attr_t attr;
    pthread_t worker;

    descend(WORKER_BYTES);
    set_handler(SIGSEGV, recover, SA_ONSTACK);
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, WORKER_BYTES);
    require("pthread_create", pthread_create(&worker, &attr, work, NULL) == 0);
    join_thread(worker);
    check("recovered every time", overflows == ROUNDS);
    return verdict();
}
