/* Relies on open returning the lowest free number, standard input's included. The first number
 * depends on what was inherited, so it is printed for comparison with the bare run.
 * threads: 2
 */
#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t meeting;

static void *work(void *arg)
{
    compute_for_ms(30);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return arg;
}

int main(void)
{
    int first = open("/dev/null", O_RDONLY);

    printf("first descriptor %d\n", first);
    close(first);
    close(STDIN_FILENO);
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_t worker = start_thread(work, NULL);
    pthread_barrier_wait(&meeting);
    check("standard input reopened", open("/dev/null", O_RDONLY) == STDIN_FILENO);
    check("first number still free", open("/dev/null", O_RDONLY) == first);
    pthread_barrier_wait(&meeting);
    join_thread(worker);
    return verdict();
}
