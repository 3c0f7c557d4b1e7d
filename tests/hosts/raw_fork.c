/* Forks by system call, unseen by the C library; the child computes and runs exit handlers.
 * threads: any
 */
#include "host.h"

#include <stdlib.h>

int main(void)
{
    compute_for_ms(20);
    pid_t child = fork_by_syscall();
    compute_for_ms(30);
    if (child == 0)
        exit(5);
    check("child status", wait_for(child) == 5);
    run_thread(compute_briefly, NULL);
    return verdict();
}
