/* The regions of this process: one for each hooked name, whatever it is defined by. */
#ifndef TACHO_REGIONS_REGION_NAMES_H
#define TACHO_REGIONS_REGION_NAMES_H

#include "shared/source_name.h"

#include <stdint.h>

/* The id of this name, new if need be, or -1 past the limit. With the global lock. A function's
 * OpenMP bodies share a region beside its own, whose name ends in OPENMP_BODIES_SUFFIX. */
int32_t region_named(struct symbol_stem name, bool is_blas);

bool region_is_blas(uint32_t id);
bool region_is_openmp_bodies(uint32_t id);

/* Whether it is a lock or its like, by its name. */
bool region_only_waits(uint32_t id);
bool regions_exist(void);

/* Puts the name in the record on first use, so that a wide glob does not fill every file. */
bool region_publish(uint32_t id);

void region_names_after_fork(void);

enum { MPI_NAME_BYTES = 80 };

/* Whether this is one of MPI's functions, in one of its libraries. If so, writes its name in C, so
 * that a Fortran wrapper shares its region: MPI_Send for mpi_send_, MPI_SEND and mpi_send_f08ts_.
 */
bool mpi_name_in_c(struct symbol_stem symbol, const char *library, char name[MPI_NAME_BYTES]);

#endif
