/* Ends the main thread with pthread_exit; a worker joins it and ends the process.
 * threads: 2
 */
#include "host.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_t main_thread;
static int main_result = 42;

static void announce_exit(void)
{
    puts("exit handler ran");
}

static void *outlive_main(void *arg)
{
    void *result = NULL;
    if (pthread_join(main_thread, &result) || result != &main_result)
        exit(1);
    compute_for_ms(50);
    puts("worker outlived main");
    return arg;
}

int main(void)
{
    main_thread = pthread_self();
    atexit(announce_exit);
    start_thread(outlive_main, NULL);
    puts("main is leaving");
    pthread_exit(&main_result);
}
