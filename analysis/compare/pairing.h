/* Matches the phases and the threads of one run with those of another. One with no match gets a
 * pair of its own. */
#ifndef TACHO_COMPARE_PAIRING_H
#define TACHO_COMPARE_PAIRING_H

#include "compare/pair.h"

/* Compute phases one by one, then the sum of each other kind. */
pair_list pair_phases(const struct report *const runs[SIDES]);

/* Busy threads, by rank and then in the order of their start. */
pair_list pair_threads(const struct report *const runs[SIDES]);

/* Whether both did the same work, as far as their FLOP counts show. False without counts. */
bool same_flop_count(const struct row *a, const struct row *b);

#endif
