/* How fast one thread works in the timed groups, which have no progress points.
 *
 * Those may be mixed finely with other code, or run in bursts longer than a turn. So intervals are
 * divided into two strata, by whether the sample that ends them is in such a group, and each has
 * the rate that it last had in a counted turn. In a fine mix the two are alike; between bursts, the
 * rate outside is 0. Amounts are those of block_counter_amount. */
#ifndef TACHO_TURNS_STRATA_H
#define TACHO_TURNS_STRATA_H

#include <stdbool.h>
#include <stdint.h>

struct stratum {
    uint64_t cpu_ns, amount;
};

/* At the stratum's rate, or at the other's if it has no time yet. */
uint64_t stratum_amount_in(uint64_t cpu_ns, const struct stratum *stratum,
                           const struct stratum *other);

/* A zeroed one is ready. */
struct strata {
    bool is_inside;             /* as of the thread's latest sample */
    struct stratum known[2];    /* by that; with no time if it has never been counted */
    struct stratum counting[2]; /* in the current turn */
    unsigned unknown_in_a_row;  /* bare intervals of a stratum that has never been counted */
};

/* For an interval of a counted turn, and of a bare one. The second returns the amount that it would
 * have done at the counted speed. */
void strata_count(struct strata *strata, uint64_t cpu_ns, uint64_t amount);
uint64_t strata_estimate(struct strata *strata, uint64_t cpu_ns);

/* At the end of a counted turn: the amount that the earlier rates would have given it, and the true
 * one. */
struct strata_test {
    uint64_t predicted, counted;
};

struct strata_test strata_test(const struct strata *strata);

/* After that, with the turn's amount in the groups as they have now been chosen. */
void strata_close_turn(struct strata *strata, uint64_t amount);

#endif
