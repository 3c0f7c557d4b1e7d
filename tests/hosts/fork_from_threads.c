/* Forks 20 children while two workers keep calling qsort; each child, without
 * exec, sorts in a worker of its own and calls exit.
 * hook: qsort
 * threads: 43
 */
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORKERS = 2, CHILDREN = 20 };

static pthread_barrier_t started;
static atomic_int stop;

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void *sort_once(void *arg)
{
    int values[] = { 3, 1, 2 };
    qsort(values, 3, sizeof values[0], ascending);
    return values[0] == 1 && values[2] == 3 ? arg : NULL;
}

static void *sort_until_stopped(void *arg)
{
    pthread_barrier_wait(&started);
    while (!stop)
        sort_once(NULL);
    return arg;
}

int main(void)
{
    pthread_t workers[WORKERS];
    int correct = 0;

    pthread_barrier_init(&started, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_thread(sort_until_stopped, NULL);
    pthread_barrier_wait(&started);

    for (int i = 0; i < CHILDREN; i++) {
        pid_t child = fork();
        if (child == 0)
            exit(run_thread(sort_once, &i) ? i : CHILDREN);
        correct += wait_for(child) == i;
    }

    stop = 1;
    for (int i = 0; i < WORKERS; i++)
        join_thread(workers[i]);
    check("every child sorted and exited", correct == CHILDREN);
    return verdict();
}
