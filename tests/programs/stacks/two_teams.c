/* Two callers share one OpenMP loop, for two thirds and a third of the time. With an argument, the
 * master has no part in the work, and sleeps at the barrier. */
#include "../common/spin.h"

#include <omp.h>

#define APART __attribute__((noipa))

static int master_rests;

APART void work(double seconds)
{
    spin(seconds);
}

APART void sweep(double seconds)
{
#pragma omp parallel num_threads(2)
    if (!master_rests || omp_get_thread_num())
        work(seconds);
}

APART void predict(void)
{
    sweep(0.4);
}

APART void correct(void)
{
    sweep(0.2);
}

int main(int argc, char **argv)
{
    master_rests = argc > 1 && *argv[1];
    predict();
    correct();
    return 0;
}
