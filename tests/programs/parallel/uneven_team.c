/* uneven_team SERIAL_S FIRST_S SECOND_S
 *
 * The main thread works alone for SERIAL_S. Then, in ten calls of one OpenMP region, it works for
 * FIRST_S and the second thread for SECOND_S. */
#include "../common/spin.h"

#include <omp.h>
#include <stdlib.h>

enum { STEPS = 10 };

__attribute__((noinline, flatten)) void relax(double seconds)
{
    spin(seconds);
}

static _Atomic int parts_done;

__attribute__((noinline)) void sweep(double first_s, double second_s)
{
#pragma omp parallel num_threads(2)
    {
        relax(omp_get_thread_num() ? second_s : first_s);
        parts_done++;
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    for (int step = 0; step < STEPS; step++) {
        relax(strtod(argv[1], NULL) / STEPS);
        sweep(strtod(argv[2], NULL) / STEPS, strtod(argv[3], NULL) / STEPS);
    }
    return parts_done != 2 * STEPS;
}
