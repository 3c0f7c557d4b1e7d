/* For the same stretch of time, one thread is inside `left`, one inside `right`, and one in
 * neither. It prints their thread ids, and the CPU time of the two calls: a hypervisor's stalls can
 * add to that. */
#include "../common/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { THREADS = 3 };

static pthread_barrier_t together;
static struct worker {
    pid_t tid;
    double cpu_s;
} workers[THREADS];

static void *work(void *argument)
{
    struct worker *worker = argument;
    double start_s = thread_cpu_s();
    worker->tid = gettid();
    pthread_barrier_wait(&together);
    spin(0.1);
    pthread_barrier_wait(&together);
    worker->cpu_s = thread_cpu_s() - start_s;
    return NULL;
}

__attribute__((noipa)) static void *left(void *worker)
{
    return work(worker);
}

__attribute__((noipa)) static void *right(void *worker)
{
    return work(worker);
}

int main(void)
{
    pthread_t first, second;
    pthread_barrier_init(&together, NULL, THREADS);
    if (pthread_create(&first, NULL, left, &workers[0]) ||
        pthread_create(&second, NULL, right, &workers[1]))
        return 1;
    work(&workers[2]);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    printf("{\"left\": %d, \"right\": %d, \"neither\": %d, \"cpu_s\": {\"left\": %f, \"right\": "
           "%f}}\n",
           workers[0].tid, workers[1].tid, workers[2].tid, workers[0].cpu_s, workers[1].cpu_s);
}
