/* Ends workers by system call, so that no destructor runs, and then reuses their stacks.
 * threads: 4
 */
#include "host.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *work(void *finished)
{
    compute_for_ms(30);
    ++*(int *)finished;
    syscall(SYS_exit, 0);
    abort();
}

int main(void)
{
    int finished = 0;
    for (int i = 0; i < 3; i++)
        run_thread(work, &finished);
    check("workers finished", finished == 3);
    return verdict();
}
