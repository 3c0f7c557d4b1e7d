/* A stand-in for MPI, whose functions each reach a build of programs/parallel/busy_library.c in one
 * way. */
#ifndef TACHO_TESTS_MOCKS_SMALL_MPI_H
#define TACHO_TESTS_MOCKS_SMALL_MPI_H

#include <dlfcn.h>
#include <pthread.h>

typedef void *work_fn(void *);

/* In libraries that MPI is linked against. The program calls the first too. */
work_fn shared_work, transport_work;

void MPI_Send(void);              /* calls shared_work */
void MPI_Recv(void);              /* ends by jumping to it */
void MPI_Init_thread(void);       /* runs it in a thread */
void MPI_Probe(void);             /* calls transport_work */
void MPI_Bcast(const char *path); /* loads a plug-in, and calls it */
void MPI_Reduce(work_fn *operation);

static inline work_fn *load_work(const char *path, const char *name)
{
    return (work_fn *)dlsym(dlopen(path, RTLD_NOW), name);
}

static inline void run_in_thread(work_fn *work)
{
    pthread_t thread;
    if (!pthread_create(&thread, NULL, work, NULL))
        pthread_join(thread, NULL);
}

#endif
