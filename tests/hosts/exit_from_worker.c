/* Calls exit in a worker while main is computing.
 * status: 6
 * threads: 2
 */
#include "host.h"

#include <stdio.h>
#include <stdlib.h>

static void finish(void)
{
    compute_for_ms(30);
    puts("exit handler ran");
}

static void *work(void *arg)
{
    compute_briefly(arg);
    exit(6);
}

int main(void)
{
    atexit(finish);
    start_thread(work, NULL);
    for (;;)
        compute_for_ms(10);
}
