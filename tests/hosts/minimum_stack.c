/* Runs workers on PTHREAD_STACK_MIN stacks, each holding 4 KiB of locals while it computes.
 * threads: 4
 */
#include "host.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>

enum { WORKERS = 3, LOCAL_BYTES = 4096 };

static void *work(void *arg)
{
    volatile unsigned char locals[LOCAL_BYTES];
    for (int i = 0; i < LOCAL_BYTES; i++)
        locals[i] = i % 251;
    compute_for_ms(50);
    for (int i = 0; i < LOCAL_BYTES; i++)
        if (locals[i] != i % 251)
            return NULL;
    return arg;
}

int main(void)
{
    pthread_attr_t attr;
    int intact = 0;

    pthread_attr_init(&attr);
    if (pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN))
        return 1;
    for (int i = 0; i < WORKERS; i++) {
        pthread_t worker;
        require("pthread_create", pthread_create(&worker, &attr, work, &intact) == 0);
        intact += join_thread(worker) == &intact;
    }
    printf("%d small stacks intact\n", intact);
    return intact != WORKERS;
}
