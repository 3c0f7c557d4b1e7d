/* Clears its environment, starts a thread and a child, and execs with no environment at all.
 * threads: any
 */
#include "host.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char *const nothing[] = { NULL };

    compute_for_ms(30);
    if (argc > 1) {
        check("environment still empty", !environ[0]);
        return verdict();
    }
    clearenv();
    run_thread(compute_briefly, NULL);
    pid_t child = fork();
    if (child == 0)
        exit(5);
    require("child", wait_for(child) == 5);
    execle("/proc/self/exe", argv[0], "again", (char *)NULL, nothing);
    return 1;
}
