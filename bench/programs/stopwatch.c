/* Prints the mean microseconds from the start of a command to its exit, without a shell's share.
 *
 *   stopwatch REPEATS [NAME=VALUE]... COMMAND...
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(int argc, char **argv)
{
    long repeats = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    char **command = argv + 2;

    for (; repeats > 0 && *command && strchr(*command, '='); command++)
        putenv(*command);
    if (repeats <= 0 || !*command) {
        fputs("usage: stopwatch REPEATS [NAME=VALUE]... COMMAND...\n", stderr);
        return 2;
    }

    double start = now_us();
    for (long i = 0; i < repeats; i++) {
        pid_t child;
        int status;
        if (posix_spawnp(&child, *command, NULL, NULL, command, environ) ||
            waitpid(child, &status, 0) != child || status) {
            fprintf(stderr, "stopwatch: %s failed\n", *command);
            return 1;
        }
    }
    printf("%.1f\n", (now_us() - start) / repeats);
    return 0;
}
