/* MPI's Fortran functions are wrappers around its C functions. Both get the C name, so that they
 * share a region. */
#ifndef TACHO_HOOK_MPI_NAMES_H
#define TACHO_HOOK_MPI_NAMES_H

#include "shared/source_name.h"

enum { MPI_NAME_BYTES = 80 };

/* Whether this is one of MPI's functions, in one of its libraries. If so, writes its name in C: for
 * mpi_send_, MPI_SEND and mpi_send_f08ts_ that is MPI_Send. */
bool mpi_name_in_c(struct symbol_stem symbol, const char *library, char name[MPI_NAME_BYTES]);

#endif
