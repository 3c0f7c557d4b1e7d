/* Forks by system call, unseen by the C library; the child computes and runs exit handlers.
 * threads: any
 */
#include "host.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    compute_for_ms(20);
#ifdef SYS_fork
    pid_t child = syscall(SYS_fork);
#else
    pid_t child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
#endif
    compute_for_ms(30);
    if (child == 0)
        exit(5);
    check("child status", wait_for(child) == 5);
    run_thread(compute_briefly, NULL);
    return verdict();
}
