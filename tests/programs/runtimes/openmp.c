/* Three OpenMP threads work inside one call of parallel_sum. */
#include "../common/spin.h"

#include <stdio.h>

__attribute__((noinline)) static int parallel_sum(void)
{
    int sum = 0;
#pragma omp parallel for num_threads(3) reduction(+ : sum)
    for (int i = 1; i <= 6; i++) {
        spin(0.05);
        sum += i;
    }
    return sum;
}

int main(void)
{
    printf("%d\n", parallel_sum());
}
