/* A polynomial is taken in full-width vectors, in cache.
 * cause: none
 * where: series
 * build: clang -g -O3 -march=native -mprefer-vector-width=512 $INPUT -o prog
 * fixed: clang -g -O3 -ffast-math -march=native -mprefer-vector-width=512 $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
enum { N = 1024 };
static _Alignas(64) double x[N], y[N];

__attribute__((noinline)) void series(double last)
{
    for (int i = 0; i < N; i++)
        y[i] = (((0.1 * x[i] + 0.2) * x[i] + 0.3) * x[i] + 0.4) * x[i] + last; /* here */
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = 0.001 * i;
    for (int step = 0; step < 8000000; step++)
        series(step);
    printf("%g\n", y[9]);
}
