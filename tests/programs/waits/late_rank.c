/* A library that exports MPI's names sleeps for its caller, as a rank does that does not spin. */
#include <unistd.h>

#ifdef AS_LIBRARY
int PMPI_Init(void)
{
    return 0;
}

int MPI_Init(void)
{
    return 0;
}

int MPI_Barrier(void)
{
    return usleep(300000) ? 1 : 0;
}
#else
int MPI_Barrier(void);

static __attribute__((noinline)) int exchange(void)
{
    return MPI_Barrier() ? 1 : 0;
}

int main(void)
{
    return exchange();
}
#endif
