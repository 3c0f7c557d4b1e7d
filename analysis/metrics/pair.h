/* The same part of two runs, and the change in its rate split into causes.
 *
 *   MFLOPS = 1000 x GHz x FLOPs per cycle x CPUs busy
 *
 * so the ratios of the three causes multiply to the ratio of the rates. */
#ifndef TACHO_METRICS_PAIR_H
#define TACHO_METRICS_PAIR_H

#include "metrics/report.h"

enum side { SIDE_A, SIDE_B, SIDES };

enum factor { FACTOR_CLOCK, FACTOR_PER_CYCLE, FACTOR_ON_CPU, FACTORS };

struct pair {
    char *name;
    bool is_in[SIDES];
    struct row rows[SIDES];
    const struct thread_report *threads[SIDES]; /* only in a pair of threads */
};

typedef LIST(struct pair) pair_list;

/* B over A; NAN where either lacks the figure. */
struct change {
    double wall, mflops, factors[FACTORS];
    enum factor main_cause; /* FACTORS if the rate is unknown or hardly changed */
};

extern const char *const side_names[SIDES];

/* NAN for a side that the pair is not in. */
double pair_wall_s(const struct pair *pair, enum side side);
double pair_mflops(const struct pair *pair, enum side side);
double pair_factor(const struct pair *pair, enum side side, enum factor factor);

struct change pair_change(const struct pair *pair);

#endif
