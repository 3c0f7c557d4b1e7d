/* system_calls million|locks: prints the nanoseconds of CPU time that one step takes.
 *
 *   million STEPS   a write, and STEPS multiplications
 *   locks           a mutex that nobody else wants, and as much work as a small critical section */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 1000000, LOCKED_STEPS = 20, LOCKS_A_ROUND = 30 };

static void multiply(long steps)
{
    for (unsigned long value = 3; steps--; value *= value)
        __asm__ volatile("" : "+r"(value));
}

int main(int argc, char **argv)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int file = open("/dev/null", O_WRONLY);
    long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    long rounds = argc > 2 ? ROUNDS : (long)ROUNDS * LOCKS_A_ROUND;
    clock_t start = clock();
    for (long round = 0; round < rounds; round++) {
        if (argc > 2) {
            multiply(steps);
            if (write(file, "x", 1) != 1)
                return 1;
        } else {
            pthread_mutex_lock(&lock);
            multiply(LOCKED_STEPS);
            pthread_mutex_unlock(&lock);
        }
    }
    printf("%.2f\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / (double)rounds);
    return 0;
}
