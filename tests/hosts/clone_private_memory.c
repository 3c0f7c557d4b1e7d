/* Starts a child with clone and no CLONE_VM, so no fork handler runs in the copy.
 * hook: work
 * threads: any
 */
#include "host.h"

#include <signal.h>
#include <stdlib.h>

enum { STACK_BYTES = 256 * 1024 };

static int finished;

HOOKED static void work(void)
{
    compute_for_ms(30);
    finished++;
}

static int child_main(void *arg)
{
    (void)arg;
    work();
    exit(5);
}

int main(void)
{
    pid_t child = clone(child_main, stack_create(STACK_BYTES) + STACK_BYTES, SIGCHLD, NULL);
    check("child status", wait_for(child) == 5);
    work();
    check("memory was private", finished == 1);
    return verdict();
}
