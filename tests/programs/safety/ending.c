/* ending SIGNAL: two threads each spin for 0.3 s, one of them inside last_call. Then it writes its
 * pid to ./ready and raises the signal, by a real fault for SIGSEGV. With 0 it waits instead, until
 * ./finish exists. */
#include "../common/spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const double work_s = 0.3;
static pthread_barrier_t both_done;

static void *work(void *unused)
{
    spin(work_s);
    pthread_barrier_wait(&both_done);
    pause();
    return unused;
}

__attribute__((noinline)) static void last_call(int signal_number)
{
    spin(work_s);
    pthread_barrier_wait(&both_done);
    FILE *ready = fopen("ready", "w");
    if (!ready)
        exit(2);
    fprintf(ready, "%d\n", getpid());
    fclose(ready);
    if (signal_number == SIGSEGV)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    raise(signal_number);
    alarm(120);
    while (access("finish", F_OK))
        usleep(10000);
}

int main(int argc, char **argv)
{
    pthread_t worker;
    pthread_barrier_init(&both_done, NULL, 2);
    if (argc != 2 || pthread_create(&worker, NULL, work, NULL))
        return 2;
    last_call(atoi(argv[1]));
}
