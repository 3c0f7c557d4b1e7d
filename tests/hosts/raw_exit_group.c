/* Ends the process by system call.
 * status: 6
 * threads: 2
 */
#include "host.h"

#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
    run_thread(compute_briefly, NULL);
    check("about to leave", true);
    syscall(SYS_exit_group, 6);
    return 1;
}
