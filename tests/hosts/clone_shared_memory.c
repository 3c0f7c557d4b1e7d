/* Starts a child with clone(CLONE_VM). It shares the parent's thread-local storage, calls a
 * hooked function while the parent does, and ends with _exit.
 * hook: work
 * threads: any
 */
#include "host.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { STACK_BYTES = 256 * 1024 };

static atomic_int finished;

HOOKED static void work(void)
{
    compute_for_ms(30);
    finished++;
}

static int child_main(void *arg)
{
    (void)arg;
    work();
    _exit(5);
}

int main(void)
{
    /* Binds lazily resolved calls before two tasks share one thread descriptor. */
    compute_for_ms(1);
    pid_t child =
        clone(child_main, stack_create(STACK_BYTES) + STACK_BYTES, CLONE_VM | SIGCHLD, NULL);
    work();
    check("child status", wait_for(child) == 5);
    work();
    check("memory was shared", finished == 3);
    return verdict();
}
