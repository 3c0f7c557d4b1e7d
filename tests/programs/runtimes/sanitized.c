/* Two threads allocate and work. With an argument, they do it wrong: they race, and write past the
 * end of a block. */
#include "../common/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static volatile int shared;

static void *work(void *is_wrong)
{
    volatile size_t bytes = 8;
    volatile char *block = malloc(bytes);
    /* Before and after: two accesses at the same instant can escape the sanitizer. */
    if (is_wrong)
        shared++;
    spin(0.1);
    if (block)
        block[is_wrong ? bytes : 0] = 1;
    if (is_wrong)
        shared++;
    free((void *)block);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, argv[1]))
        return 2;
    work(argv[1]);
    pthread_join(thread, NULL);
    printf("%d\n", argc);
}
