/* Returns from main while two workers are still computing and two are blocked.
 * threads: 5
 */
#include "host.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t started;

static void *compute_forever(void *arg)
{
    pthread_barrier_wait(&started);
    for (;;)
        compute_for_ms(10);
    return arg;
}

static void *sleep_forever(void *arg)
{
    pthread_barrier_wait(&started);
    for (;;)
        pause();
    return arg;
}

int main(void)
{
    pthread_barrier_init(&started, NULL, 5);
    for (int i = 0; i < 4; i++) {
        start_thread(i % 2 ? compute_forever : sleep_forever, NULL);
    }
    pthread_barrier_wait(&started);
    compute_for_ms(50);
    puts("leaving four workers behind");
    return 0;
}
