/* Matches the parts of one run with those of another. One with no match gets a pair of its own. */
#ifndef TACHO_COMPARE_PAIRING_H
#define TACHO_COMPARE_PAIRING_H

#include "compare/pair.h"

/* Compute phases one by one, then the sum of each other kind. */
pair_list pair_phases(const struct report *const runs[SIDES]);

/* Busy threads, by rank and then in the order of their start. */
pair_list pair_threads(const struct report *const runs[SIDES]);

/* Whether both did the same work, as far as their FLOP counts show. False without counts. */
bool same_flop_count(const struct row *a, const struct row *b);

/* The next three have the largest change first. */

/* By their names in the source, and by module where a name repeats. A function's time is its part
 * of the elapsed time. Addresses mean nothing in another build, so there the code with no symbol is
 * one row of its module; and so is all of a module that lacks most of its names in either run. */
pair_list pair_functions(const struct report *const runs[SIDES], enum measure measure);

/* Sleep by its caller, queueing for a CPU, MPI and spinning, as parts of the elapsed time. */
pair_list pair_waits(const struct report *const runs[SIDES]);

/* By name. */
pair_list pair_regions(const struct report *const runs[SIDES]);

int largest_change_first(const struct pair *a, const struct pair *b);

#endif
