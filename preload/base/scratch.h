/* Zeroed memory for a moment's work, with the global lock. Mapping it afresh each time would
 * cost more than most of that work does. */
#ifndef TACHO_BASE_SCRATCH_H
#define TACHO_BASE_SCRATCH_H

#include <stddef.h>

/* NULL if there is no memory. */
void *scratch_take(size_t bytes);

/* In any order. The memory may be NULL. */
void scratch_give_back(void *memory, size_t bytes);

#endif
