/* Most processes have no BLAS. This finds that out without the cost of loading libelf. */
#ifndef TACHO_HOOK_BLAS_SCENT_H
#define TACHO_HOOK_BLAS_SCENT_H

#include <stdbool.h>

/* Whether any string table of this ELF file holds something like a routine's name. */
bool blas_scent_in(const char *path);

#endif
