/* A triangular solve runs on the reference BLAS. The fix links OpenBLAS.
 * cause: slow-blas
 * where: solve
 * build: d=/usr/lib/$(gcc -print-multiarch)/blas; clang -g -O2 $INPUT -o prog -L$d -Wl,-R$d -lblas
 * fixed: clang -g -O2 $INPUT -o prog -lopenblas
 * run: ./prog
 */
#include <stdio.h>
enum { N = 700 };
static double a[N * N], b[N * N];

void dtrsm_(const char *, const char *, const char *, const char *, const int *, const int *,
            const double *, const double *, const int *, double *, const int *);

__attribute__((noinline)) double solve(int n)
{
    double one = 1;
    dtrsm_("L", "L", "N", "U", &n, &n, &one, a, &n, b, &n); /* here */
    return b[1];
}

int main(void)
{
    double total = 0;
    for (int i = 0; i < N * N; i++) {
        a[i] = 1e-6;
        b[i] = 1;
    }
    for (int step = 0; step < 20; step++)
        total += solve(N);
    printf("%g\n", total);
}
