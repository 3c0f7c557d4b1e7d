/* named_thread pthread|prctl|syscall|proc SECONDS: a thread takes the name of the way in which it
 * names itself, and spins. */
#include "../common/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *name_self(void *argument)
{
    char **argv = argument;
    const char *way = argv[1];
    if (!strcmp(way, "pthread")) {
        pthread_setname_np(pthread_self(), way);
    } else if (!strcmp(way, "prctl")) {
        prctl(PR_SET_NAME, way);
    } else if (!strcmp(way, "syscall")) {
        syscall(SYS_prctl, PR_SET_NAME, way);
    } else {
        FILE *file = fopen("/proc/thread-self/comm", "w");
        if (!file || fputs(way, file) < 0 || fclose(file))
            exit(1);
    }
    spin(atof(argv[2]));
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    return argc != 3 || pthread_create(&thread, NULL, name_self, argv) ||
           pthread_join(thread, NULL);
}
