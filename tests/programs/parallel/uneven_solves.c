/* In five calls of one OpenMP region, the main thread spends 0.1 s in dgemm and the other 0.5 s. */
#include "../common/spin.h"

#include <cblas.h>
#include <omp.h>
#include <stdlib.h>

enum { STEPS = 5, ORDER = 200, ELEMENTS = ORDER * ORDER };

static __attribute__((noinline)) void multiply(double seconds)
{
    double *a = calloc(3 * ELEMENTS, sizeof *a);
    struct cpu_budget budget = cpu_budget_of((long long)(seconds * 1e9));
    while (a && cpu_budget_lasts(&budget))
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, a, ORDER,
                    a + ELEMENTS, ORDER, 1, a + 2 * ELEMENTS, ORDER);
    free(a);
}

int main(void)
{
    static _Atomic int parts_done;
    for (int step = 0; step < STEPS; step++)
#pragma omp parallel num_threads(2)
    {
        multiply((omp_get_thread_num() ? 0.5 : 0.1) / STEPS);
        parts_done++;
    }
    return parts_done != 2 * STEPS;
}
