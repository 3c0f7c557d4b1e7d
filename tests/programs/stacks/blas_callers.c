/* Calls dgemm_ through one helper for three callers, and prints the FLOPs of each. It adds them up
 * as integers, since a sample in arithmetic of its own would make the count a lower bound. */
#include <stdio.h>

#define APART __attribute__((noipa))

enum { LARGEST = 900 };

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

static double a[LARGEST * LARGEST], c[LARGEST * LARGEST];

APART long multiply(int n)
{
    const double one = 1;
    dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
    return 2L * n * n * n;
}

APART long factor(void)
{
    return multiply(LARGEST);
}

APART long even_step(void)
{
    return multiply(40);
}

APART long odd_step(void)
{
    return multiply(30);
}

int main(void)
{
    long large = 0, even = 0, odd = 0;
    for (int i = 0; i < 10; i++)
        large += factor();
    for (int i = 0; i < 5000; i++) {
        even += even_step();
        odd += odd_step();
    }
    printf("{\"factor\": %ld, \"even_step\": %ld, \"odd_step\": %ld}\n", large, even, odd);
    return 0;
}
