/* Two threads keep their counts side by side. The fix pads them.
 * cause: sharing
 * where: bin
 * build: clang -g -O2 -fopenmp -march=native $INPUT -o prog
 * fixed: clang -g -O2 -fopenmp -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
#ifdef FIXED
enum { APART = 32 };
#else
enum { APART = 4 };
#endif
static _Alignas(128) volatile long counts[2][APART];

__attribute__((noinline)) void bin(int part)
{
    for (long i = 0; i < 600000000; i++)
        counts[part][i % 4]++; /* here */
}

int main(void)
{
#pragma omp parallel for num_threads(2)
    for (int part = 0; part < 2; part++)
        bin(part);
    printf("%ld\n", counts[1][0]);
}
