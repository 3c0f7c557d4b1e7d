/* Build it with -O2, which makes a jump of a call that nothing follows. */
#include "small_mpi.h"

static void *volatile result;

void MPI_Send(void)
{
    result = shared_work(NULL);
}

void MPI_Recv(void)
{
    shared_work(NULL);
}

void MPI_Init_thread(void)
{
    run_in_thread(shared_work);
}

void MPI_Probe(void)
{
    result = transport_work(NULL);
}

void MPI_Bcast(const char *path)
{
    result = load_work(path, "plugin_work")(NULL);
}

void MPI_Reduce(work_fn *operation)
{
    result = operation(NULL);
}
