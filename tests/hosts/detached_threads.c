/* Starts workers that are detached from birth, by main, and by themselves.
 * threads: 4
 */
#include "host.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t done;

static void *work(void *detach_self)
{
    if (detach_self)
        pthread_detach(pthread_self());
    compute_for_ms(30);
    sem_post(&done);
    return NULL;
}

int main(void)
{
    pthread_attr_t attr;
    pthread_t worker;

    sem_init(&done, 0, 0);
    pthread_attr_init(&attr);
    pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
    require("pthread_create", pthread_create(&worker, &attr, work, NULL) == 0);
    pthread_detach(start_thread(work, NULL));
    start_thread(work, &done);
    for (int i = 0; i < 3; i++)
        check("worker finished", sem_wait(&done) == 0);
    return verdict();
}
