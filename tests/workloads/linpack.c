/* Shaped like Intel LINPACK: for each size a serial set-up, one threaded solve and a
 * serial check. Prints the true window, CPU time and rate of each solve, one JSON object a line.
 *
 *   linpack 3000 4000
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void dgesv_(int *n, int *nrhs, double *a, int *lda, int *pivots, double *b, int *ldb, int *info);

static double now(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

/* Deliberately slow, so that the serial phases are long enough to matter. */
static void fill(double *a, size_t count)
{
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        for (int round = 0; round < 16; round++)
            state = (state ^ state >> 29) * 6364136223846793005u + 1;
        a[i] = (state >> 11) * 0x1p-53 - 0.5;
    }
}

static int solve(int n, double origin)
{
    /* A newer OpenBLAS uses one thread if the right-hand sides have fewer than 10000 entries. */
    int sides = 10000 / n + 1, *pivots = malloc(n * sizeof *pivots), info;
    size_t count = (size_t)n * n;
    double *a = malloc(count * sizeof *a), *x = malloc(n * sizeof *x * sides), first_row = 0;

    if (!a || !x || !pivots)
        exit(2);
    fill(a, count);
    for (int i = 0; i < n * sides; i++)
        x[i] = 1;
    double start = now(CLOCK_MONOTONIC), cpu_start = now(CLOCK_PROCESS_CPUTIME_ID);
    dgesv_(&n, &sides, a, &n, pivots, x, &n, &info);
    double end = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
    fill(a, count);
    for (int j = 0; j < n; j++)
        first_row += a[(size_t)j * n] * x[j];

    double flops = 2.0 / 3 * n * n * n + 2.0 * n * n * sides;
    printf("{\"n\": %d, \"start_s\": %.4f, \"end_s\": %.4f, \"cpu_s\": %.4f, "
           "\"flops\": %.0f, \"mflops\": %.1f}\n",
           n, start - origin, end - origin, cpu, flops, flops / (end - start) / 1e6);
    free(a);
    free(x);
    free(pivots);
    return info || fabs(first_row - 1) > 1e-6;
}

int main(int argc, char **argv)
{
    double origin = now(CLOCK_MONOTONIC);
    int failed = argc < 2 ? solve(4000, origin) : 0;
    for (int i = 1; i < argc; i++)
        failed |= atoi(argv[i]) < 1 || solve(atoi(argv[i]), origin);
    return failed;
}
