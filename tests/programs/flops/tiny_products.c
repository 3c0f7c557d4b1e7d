/* Multiplies 3 by 3 matrices, very often. Prints the FLOPs. */
#include <stdio.h>

enum { CALLS = 6000000, ORDER = 3 };

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

static double a[ORDER * ORDER], c[ORDER * ORDER];

static long multiply(int n)
{
    dgemm_("N", "N", &n, &n, &n, &(double){ 1 }, a, &n, a, &n, &(double){ 0 }, c, &n);
    return 2L * n * n * n;
}

int main(void)
{
    long flops = 0;
    for (int i = 0; i < CALLS; i++)
        flops += multiply(ORDER);
    printf("%ld\n", flops);
    return 0;
}
