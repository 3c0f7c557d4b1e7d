/* Tells whether a sample is the work of MPI or of an OpenMP runtime, and which parallel region it
 * is in. Time in a library that serves a runtime (see library_roles.h) belongs to whoever called
 * it. `thread` is the calling one, or NULL if that is not recorded. */
#ifndef TACHO_SAMPLING_PARALLEL_RUNTIMES_H
#define TACHO_SAMPLING_PARALLEL_RUNTIMES_H

#include "sampling/thread_state.h"

/* While the process has one thread. */
void parallel_runtimes_start(void);

/* Until then nothing is MPI time: a transport's constructor can spin for 0.2 s, in no MPI call. */
void parallel_runtimes_after_constructors(void);

/* From a library's _init, with an address in it. */
void parallel_runtimes_notice(uintptr_t address, const struct thread *thread);

/* Whether MPI, or a library on its behalf, has called us. */
bool parallel_runtimes_mpi_is_calling(const struct thread *thread);

/* As record_header.runtimes. */
uint32_t parallel_runtimes_loaded(void);

/* Whether it is a BLAS library that may start workers of its own. */
bool parallel_runtimes_is_blas(const struct link_map *library);

/* Whether a thread that begins in this function is a worker of OpenMP or of a BLAS library. */
bool parallel_runtimes_own_thread(uintptr_t routine);

struct parallel_place {
    uint16_t flags; /* SAMPLE_IN_MPI, SAMPLE_IN_OPENMP or 0 */
    uintptr_t body; /* the function that the OpenMP runtime called, or 0 */
};

/* For a sample, once it has its stack. In a process with neither runtime, it looks at nothing. */
struct parallel_place parallel_runtimes_place(const struct thread *thread,
                                              const ucontext_t *context);

#endif
