/* Replaces itself four times, with a different exec function each time; every
 * stage computes and survives one failed exec first.
 * threads: any
 */
#include "host.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *self = "/proc/self/exe";
    int stage = argc > 1 ? atoi(argv[1]) : 0;
    char next[] = { '1' + stage, '\0' };
    char *next_argv[] = { argv[0], next, NULL };

    execv("/dev/null/missing", next_argv);
    if (errno != ENOTDIR)
        return 1;
    compute_for_ms(30);
    printf("stage %d\n", stage);
    fflush(stdout);

    switch (stage) {
    case 0:
        execl(self, argv[0], next, (char *)NULL);
        break;
    case 1:
        execvp(self, next_argv);
        break;
    case 2:
        execve(self, next_argv, environ);
        break;
    case 3:
        fexecve(open(self, O_RDONLY | O_CLOEXEC), next_argv, environ);
        break;
    default:
        return 0;
    }
    return 1;
}
