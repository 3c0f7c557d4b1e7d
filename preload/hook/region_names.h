/* The regions of this process: one for each hooked name, whatever it is defined by. */
#ifndef TACHO_HOOK_REGION_NAMES_H
#define TACHO_HOOK_REGION_NAMES_H

#include "shared/source_name.h"

#include <stdint.h>

/* The id of this name, new if need be, or -1 past the limit. With the toolbox locked. A function's
 * OpenMP bodies share a region beside its own, whose name ends in OPENMP_BODIES_SUFFIX. */
int32_t region_named(struct symbol_stem name, bool is_blas);

bool region_is_blas(uint32_t id);
bool region_is_openmp_bodies(uint32_t id);
bool regions_exist(void);

/* Puts the name in the record on first use, so that a wide glob does not fill every file. */
bool region_publish(uint32_t id);

void region_names_after_fork(void);

#endif
