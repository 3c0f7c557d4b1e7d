/* spoiled_record HARM NEXT: harms its own record, then does something that makes tacho touch it.
 * HARM is empty, shorten or overwrite. NEXT is exit, exec, failed_exec, fork, start_thread,
 * end_thread or compute. It ends with status 0 and prints nothing. */
#include "../common/spin.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, THREADS_TO_FILL_PAGES = 100, LONGER_THAN_A_CHECK_HOLDS_US = 1000 };

static const char *harm;

static int open_record(void)
{
    static char line[2 * PAGE];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps) && !strstr(line, ".tacho\n"))
        continue;
    fclose(maps);
    if (!strstr(line, ".tacho\n"))
        exit(2);
    line[strlen(line) - 1] = '\0';
    return open(strchr(line, '/'), O_WRONLY);
}

static void *spoil(void *unused)
{
    static char junk[16 * PAGE];
    int record = open_record();
    memset(junk, 0x5a, sizeof junk);
    if (!strcmp(harm, "overwrite") ? write(record, junk, sizeof junk) < 0
                                   : ftruncate(record, strcmp(harm, "shorten") ? 0 : PAGE))
        exit(2);
    usleep(LONGER_THAN_A_CHECK_HOLDS_US);
    return unused;
}

static void *idle(void *unused)
{
    return unused;
}

static void in_thread(void *(*routine)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, NULL) || pthread_join(thread, NULL))
        exit(2);
}

int main(int argc, char **argv)
{
    int status = 0;
    if (argc != 3)
        return 2;
    const char *next = argv[2];
    harm = argv[1];
    for (int i = 0; i < THREADS_TO_FILL_PAGES; i++)
        in_thread(idle);
    if (!strcmp(next, "end_thread"))
        in_thread(spoil);
    else
        spoil(NULL);

    if (!strcmp(next, "exec"))
        execlp("true", "true", NULL);
    if (!strcmp(next, "failed_exec"))
        execl("/dev/null/missing", "missing", NULL);
    if (!strcmp(next, "fork") && fork())
        wait(&status);
    if (!strcmp(next, "start_thread"))
        in_thread(idle);
    if (!strcmp(next, "compute"))
        spin(0.1);
    return status != 0;
}
