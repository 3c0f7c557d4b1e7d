/* One thread of an OpenMP team has all the work. Prints how long the other waited at the barrier.
 */
#include <omp.h>
#include <stdio.h>

static volatile double sum;

static __attribute__((noinline)) double step(void)
{
    double waited_s = 0;
#pragma omp parallel num_threads(2) reduction(+ : waited_s)
    {
        double start_s = omp_get_wtime();
        while (omp_get_thread_num() == 0 && omp_get_wtime() < start_s + 0.05)
            sum += 1;
        waited_s -= omp_get_wtime();
#pragma omp barrier
        waited_s += omp_get_wtime();
    }
    return waited_s;
}

int main(void)
{
    double waited_s = 0;
    for (int i = 0; i < 16; i++)
        waited_s += step();
    printf("%f\n", waited_s);
}
