/* Execs without the environment and counts the descriptors that came along. The count includes
 * inherited ones, so it is printed for comparison with the bare run.
 * threads: any
 */
#include "host.h"
#include "scenario.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { KEPT = 40, DROPPED = 41 };

static int count_descriptors(void)
{
    int count = 0;
    for (int fd = descriptor_limit() - 1; fd >= 0; fd--)
        count += fcntl(fd, F_GETFD) >= 0;
    printf("%d descriptors open\n", count);
    check("close-on-exec honoured", fcntl(KEPT, F_GETFD) >= 0 && fcntl(DROPPED, F_GETFD) < 0);
    return verdict();
}

static void *replace_process(void *name)
{
    char *const nothing[] = { NULL };
    compute_for_ms(30);
    execle("/proc/self/exe", name, "again", (char *)NULL, nothing);
    give_up_on("execle");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return count_descriptors();
    require("dup2", dup2(STDOUT_FILENO, KEPT) == KEPT);
    require("dup3", dup3(STDOUT_FILENO, DROPPED, O_CLOEXEC) == DROPPED);
    run_thread(replace_process, argv[0]);
    return 1;
}
