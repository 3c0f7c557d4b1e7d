/* In each of ROUNDS parallel regions, the first thread calls relax once and the second three times.
 * A call does 2 * STEPS FLOPs. Prints the sum of the results. */
#include <omp.h>
#include <stdio.h>

enum { ROUNDS = 10, STEPS = 4000000 };

static volatile double factor = 0.5;

__attribute__((noinline)) long relax(void)
{
    double x = 1, by = factor;
    for (long i = 0; i < STEPS; i++)
        x = x * by + 1;
    return (long)x;
}

__attribute__((noinline)) long sweep(void)
{
    long sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    for (int call = 0; call <= 2 * omp_get_thread_num(); call++)
        sum += relax();
    return sum;
}

int main(void)
{
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += sweep();
    printf("%ld\n", sum);
    return 0;
}
