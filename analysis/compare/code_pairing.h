/* Matches the functions, the waits and the regions of one run with those of another. Each list has
 * the largest change first. */
#ifndef TACHO_COMPARE_CODE_PAIRING_H
#define TACHO_COMPARE_CODE_PAIRING_H

#include "compare/pair.h"

/* By their names in the source, and by module where a name repeats. A function's time is its part
 * of the elapsed time. Addresses mean nothing in another build, so there the code with no symbol is
 * one row of its module; and so is all of a module that lacks most of its names in either run. */
pair_list pair_functions(const struct report *const runs[SIDES]);

/* Sleep, queueing for a CPU, MPI and spinning, as parts of the elapsed time. */
pair_list pair_waits(const struct report *const runs[SIDES]);

/* By name. */
pair_list pair_regions(const struct report *const runs[SIDES]);

int largest_change_first(const struct pair *a, const struct pair *b);

#endif
