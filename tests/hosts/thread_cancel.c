/* Cancels a blocked worker, an asynchronously cancellable one, and one that
 * returns normally because it never reaches a cancellation point.
 * threads: 4
 */
#include "host.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static sem_t ready;
static atomic_int cancel_sent;
static int cleanups;

static void count_cleanup(void *arg)
{
    (void)arg;
    cleanups++;
}

static void *block(void *arg)
{
    pthread_cleanup_push(count_cleanup, NULL);
    sem_post(&ready);
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return arg;
}

static void *spin(void *arg)
{
    pthread_cleanup_push(count_cleanup, NULL);
    sem_post(&ready);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (volatile unsigned i = 0;; i++)
        continue;
    pthread_cleanup_pop(0);
    return arg;
}

static void *finish_anyway(void *arg)
{
    sem_post(&ready);
    while (!cancel_sent)
        continue;
    return arg;
}

static int cancel(const char *name, void *(*body)(void *), void *expected)
{
    pthread_t worker;
    void *result;
    cancel_sent = 0;
    worker = start_thread(body, NULL);
    sem_wait(&ready);
    usleep(30000);
    pthread_cancel(worker);
    cancel_sent = 1;
    pthread_join(worker, &result);
    printf("%s worker %s\n", name, result == PTHREAD_CANCELED ? "was cancelled" : "returned");
    return result != expected;
}

int main(void)
{
    sem_init(&ready, 0, 0);
    int failures = cancel("blocked", block, PTHREAD_CANCELED);
    failures += cancel("spinning", spin, PTHREAD_CANCELED);
    failures += cancel("finishing", finish_anyway, NULL);
    printf("%d cleanup handlers ran\n", cleanups);
    return failures || cleanups != 2;
}
