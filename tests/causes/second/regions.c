/* Each of many tiny loops is a parallel region. The fix runs them on one thread.
 * cause: tiny-calls
 * where: relax
 * build: clang -g -O2 -fopenmp -march=native $INPUT -o prog
 * fixed: clang -g -O2 -fopenmp -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
static double field[256];

__attribute__((noinline)) void relax(int n)
{
#ifndef FIXED
#pragma omp parallel for num_threads(2)
#endif
    for (int i = 0; i < n; i++) /* here */
        field[i] = 0.5 * field[i] + 1;
}

int main(void)
{
    for (int step = 0; step < 1500000; step++)
        relax(256);
    printf("%g\n", field[3]);
}
