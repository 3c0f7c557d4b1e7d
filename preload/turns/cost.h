/* What counting really costs. Each counter has a guess at its cost. A bare turn and the counted one
 * before it show how far off the guesses are, by how fast a thread passed its progress points. */
#ifndef TACHO_TURNS_COST_H
#define TACHO_TURNS_COST_H

#include <stdbool.h>
#include <stdint.h>

/* Of one thread in one turn. */
struct turn_sums {
    uint64_t cpu_ns, guessed_ns, progress;
};

/* Whether a turn with these sums can show the cost. */
bool cost_has_enough_progress(const struct turn_sums *sums);

/* While the bare turn lasts. Each replaces the one before, until cost_keep_observation. The turn is
 * even if its intervals had much the same speed. */
void cost_observe(const struct turn_sums *counted, const struct turn_sums *bare, bool is_even);
void cost_keep_observation(void);

/* What to budget for a guess. A gain is as bad as a loss, since it bends the rates as much. */
uint64_t cost_to_budget(uint64_t guessed_ns);

/* The share of a counted turn that went to counting: a ratio, and below 0 for a gain. */
int64_t cost_share(const struct turn_sums *counted);

/* Whether enough measurements agree for that to be told to the user. */
bool cost_is_measured(void);

/* The error of the speed that follows from that share, as a ratio, at 95%. */
uint64_t cost_doubt(const struct turn_sums *counted);

/* How much faster an interval of a bare turn ran than the counted one, as a ratio. */
uint64_t cost_speed_up(const struct turn_sums *counted, const struct turn_sums *interval);

#endif
