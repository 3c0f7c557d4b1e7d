/* For the same stretch of time, one thread is inside `left`, one inside `right`, and one in
 * neither. It prints their thread ids. */
#include "../common/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 3 };

static pthread_barrier_t together;
static pid_t tids[THREADS];

static void *work(void *tid)
{
    *(pid_t *)tid = gettid();
    pthread_barrier_wait(&together);
    spin(0.1);
    pthread_barrier_wait(&together);
    return NULL;
}

__attribute__((noipa)) static void *left(void *tid)
{
    return work(tid);
}

__attribute__((noipa)) static void *right(void *tid)
{
    return work(tid);
}

int main(void)
{
    pthread_t first, second;
    pthread_barrier_init(&together, NULL, THREADS);
    if (pthread_create(&first, NULL, left, &tids[0]) ||
        pthread_create(&second, NULL, right, &tids[1]))
        return 1;
    work(&tids[2]);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    printf("{\"left\": %d, \"right\": %d, \"neither\": %d}\n", tids[0], tids[1], tids[2]);
}
