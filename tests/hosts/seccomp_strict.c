/* Computes in strict mode, which leaves read, write, exit and sigreturn, and on x86 disables the
 * time-stamp counter.
 * hook: work
 * threads: 1
 */
#include "host.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

HOOKED static void work(void)
{
    compute_steps(10000000);
}

int main(void)
{
    static const char line[] = "survived\n";

    work();
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
        skip("strict mode is unavailable, as under any seccomp filter");
    work();
    syscall(SYS_exit, write(STDOUT_FILENO, line, sizeof line - 1) != sizeof line - 1);
    return 1;
}
