/* Creates and joins 5000 very short workers, ten at a time.
 * threads: 5001
 */
#include "host.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { TOTAL = 5000, BATCH = 10 };

static void *twice(void *arg)
{
    return (void *)(2 * (uintptr_t)arg);
}

int main(void)
{
    unsigned long sum = 0;
    for (uintptr_t first = 0; first < TOTAL; first += BATCH) {
        pthread_t workers[BATCH];
        for (int i = 0; i < BATCH; i++)
            workers[i] = start_thread(twice, (void *)(first + i));
        for (int i = 0; i < BATCH; i++)
            sum += (uintptr_t)join_thread(workers[i]);
    }
    printf("sum %lu\n", sum);
    return sum != TOTAL * (TOTAL - 1UL);
}
