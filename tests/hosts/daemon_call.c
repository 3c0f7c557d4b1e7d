/* Detaches a child with daemon(), whose fork and _exit are internal to the C library.
 * threads: 3
 */
#include "host.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
    int status, sum = 0;

    require("prctl", prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    if (fork() == 0) {
        require("daemon", daemon(0, 0) == 0);
        compute_for_ms(40);
        exit(getsid(0) == getpid() ? 5 : 1);
    }
    while (wait(&status) > 0)
        sum += WIFEXITED(status) ? WEXITSTATUS(status) : 100;
    check("daemon led its own session and finished", sum == 5);
    return verdict();
}
