/* Starts children with vfork (one exec succeeds, one fails), posix_spawn and
 * system, and checks the status of each.
 * threads: any
 */
#include "host.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *const child_argv[] = { (char[]){ "spawn_children" }, (char[]){ "child" }, NULL };

static int run_with_vfork(const char *path)
{
    pid_t child = vfork(); // NOLINT(*.vfork): the call under test
    if (child == 0) {
        execv(path, child_argv);
        _exit(127);
    }
    return wait_for(child);
}

static int run_with_spawn(const char *path)
{
    pid_t child;
    if (posix_spawn(&child, path, NULL, NULL, child_argv, environ))
        return -1;
    return wait_for(child);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        return 5;

    check("vfork", run_with_vfork("/proc/self/exe") == 5);
    check("vfork with a bad path", run_with_vfork("/dev/null/missing") == 127);
    check("posix_spawn", run_with_spawn("/proc/self/exe") == 5);
    check("system", system("exit 9") == W_EXITCODE(9, 0));
    return verdict();
}
