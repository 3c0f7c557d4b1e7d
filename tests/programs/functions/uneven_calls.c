/* uneven_calls CALLS STEPS [nap]: two threads each call `work` so often, the second with five times
 * the steps. With nap, they sleep briefly within each call and between calls. Each prints
 * {"tid", "inside_s"}: its CPU time in the calls, by its own clock. */
#include "../common/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static long calls, steps;
static int naps;

__attribute__((noipa)) static double work(long count)
{
    double x = 1;
    if (naps)
        usleep(30);
    while (count--)
        x = x * 0.999999 + 1e-3;
    return x;
}

static void *call_often(void *factor)
{
    double start_s = thread_cpu_s(), between_s = 0;
    for (long i = 0; i < calls; i++) {
        work(steps * (long)factor);
        if (naps) {
            between_s -= thread_cpu_s();
            usleep(30);
            between_s += thread_cpu_s();
        }
    }
    printf("{\"tid\": %d, \"inside_s\": %.6f}\n", gettid(), thread_cpu_s() - start_s - between_s);
    spin(0.05);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t second;
    if (argc < 3)
        return 2;
    calls = atol(argv[1]);
    steps = atol(argv[2]);
    naps = argc > 3;
    if (pthread_create(&second, NULL, call_often, (void *)5))
        return 1;
    call_often((void *)1);
    return pthread_join(second, NULL);
}
