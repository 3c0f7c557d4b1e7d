/* Starts one thread per argument, named by it, that runs that many instructions. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>

enum { INSTRUCTIONS_PER_TURN = 8, MAX_THREADS = 8 };

static void *loop(void *instructions)
{
    unsigned long turns = strtoul(instructions, NULL, 10) / INSTRUCTIONS_PER_TURN;
    pthread_setname_np(pthread_self(), instructions);
    __asm__ volatile("1: .rept %c1\n nop\n .endr\n subs %0, %0, 1\n b.ne 1b"
                     : "+r"(turns)
                     : "i"(INSTRUCTIONS_PER_TURN - 2)
                     : "cc");
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MAX_THREADS];
    int count = argc - 1;

    for (int i = 0; i < count; i++)
        if (i == MAX_THREADS || pthread_create(&threads[i], NULL, loop, argv[i + 1]))
            return 1;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
