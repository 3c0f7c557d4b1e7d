/* Two threads update alternate elements, so they share every cache line. The fix gives each a half.
 * cause: sharing
 * where: relax
 * build: gcc -g -O2 -march=native -fopenmp $INPUT -o prog
 * fixed: gcc -g -O2 -march=native -fopenmp -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
#define STEPS 200000
#define N 2048
static _Alignas(128) double field[N];

__attribute__((noipa)) void relax(int first, int end, int gap)
{
    for (int i = first; i < end; i += gap)
        field[i] = 0.5 * field[i] + 1; /* here */
}

int main(void)
{
#pragma omp parallel for num_threads(2)
    for (int part = 0; part < 2; part++)
        for (int step = 0; step < STEPS; step++)
#ifdef FIXED
            relax(part * N / 2, (part + 1) * N / 2, 1);
#else
            relax(part, N, 2);
#endif
    printf("%g\n", field[0] + field[N - 1]);
}
