/* Forks 20 children while two workers keep calling qsort; each child, without
 * exec, sorts in a worker of its own and calls exit.
 * hook: qsort
 * threads: 43
 */
#include "host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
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

static int child_main(int number)
{
    pthread_t worker;
    void *result = NULL;
    if (pthread_create(&worker, NULL, sort_once, &number))
        return 100;
    pthread_join(worker, &result);
    return result ? number : 101;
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
        int status;
        pid_t child = fork();
        if (child == 0)
            exit(child_main(i));
        if (child > 0 && waitpid(child, &status, 0) == child)
            correct += WIFEXITED(status) && WEXITSTATUS(status) == i;
    }

    stop = 1;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    printf("%d of %d children exited as expected\n", correct, CHILDREN);
    return correct != CHILDREN;
}
