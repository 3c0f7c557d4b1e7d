/* uneven_ranks SERIAL_S FIRST_S OTHERS_S [HABIT]
 *
 * Rank 0 works alone for SERIAL_S. Then, in ten steps that each end in a reduction, it works for
 * FIRST_S and every other rank for OTHERS_S. Each rank prints its own timers for MPI. A habit:
 *   callback  the work is done in a reduction operator, which MPI calls
 *   libc      the work is done by memmove
 *   chatty    the ranks exchange messages of 1 MB for a long time after each step */
#include "../common/spin.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 10, MESSAGE_BYTES = 1 << 20, MESSAGES = 200 };

static double mpi_cpu_s, mpi_wall_s, step_s;
static char sent[MESSAGE_BYTES], received[MESSAGE_BYTES];

/* The timers run from a call with -1 to one with 1. */
static void add_clocks(int sign)
{
    mpi_cpu_s += sign * thread_cpu_s();
    mpi_wall_s += sign * ((double)clock_ns(CLOCK_MONOTONIC) / 1e9);
}

#define TIMED(call) (add_clocks(-1), call, add_clocks(1))

__attribute__((noipa, flatten)) void prepare(double seconds)
{
    spin(seconds);
}

__attribute__((noipa, flatten)) void relax(double seconds)
{
    spin(seconds);
}

static void work_in_libc(double seconds)
{
    static volatile size_t bytes = MESSAGE_BYTES - 1;
    for (double end = thread_cpu_s() + seconds; thread_cpu_s() < end;)
        for (int i = 0; i < 100; i++)
            memmove(sent, sent + 1, bytes);
}

static void slow_operator(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    add_clocks(1);
    work_in_libc(step_s);
    add_clocks(-1);
}

static void exchange(int rank, int ranks)
{
    for (int i = 0; i < MESSAGES; i++)
        MPI_Sendrecv(sent, MESSAGE_BYTES, MPI_CHAR, (rank + 1) % ranks, 0, received, MESSAGE_BYTES,
                     MPI_CHAR, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    const char *habit = argc > 4 ? argv[4] : "";
    int rank, ranks, one = 1, sum = 0;
    MPI_Op slow;

    TIMED(MPI_Init(NULL, NULL));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Op_create(slow_operator, 1, &slow);
    step_s = strtod(argv[rank ? 3 : 2], NULL) / STEPS;
    prepare(rank ? 0 : strtod(argv[1], NULL));
    TIMED(MPI_Barrier(MPI_COMM_WORLD));
    for (int step = 0; step < STEPS; step++) {
        if (!strcmp(habit, "callback"))
            TIMED(MPI_Reduce_local(&one, &sum, 1, MPI_INT, slow));
        else if (!strcmp(habit, "libc"))
            work_in_libc(step_s);
        else
            relax(step_s);
        if (!strcmp(habit, "chatty"))
            TIMED(exchange(rank, ranks));
        TIMED(MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    }
    TIMED(MPI_Finalize());
    printf("{\"rank\": %d, \"cpu_s\": %f, \"wall_s\": %f}\n", rank, mpi_cpu_s, mpi_wall_s);
    return sum != ranks;
}
