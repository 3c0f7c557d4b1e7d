/* The regions of this process: one for each hooked name, whatever it is defined by. */
#ifndef TACHO_RUNTIME_REGION_NAMES_H
#define TACHO_RUNTIME_REGION_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The id of this name, new if need be, or -1 past the limit. With the toolbox locked. */
int32_t region_named(const char *name, size_t length, bool is_blas);

const char *region_name(uint32_t id);
bool region_is_blas(uint32_t id);
bool regions_exist(void);

/* Puts the name in the record on first use, so that a wide glob does not fill every file. */
bool region_publish(uint32_t id);

void region_names_after_fork(void);

#endif
