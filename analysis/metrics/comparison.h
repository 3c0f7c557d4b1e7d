/* Two reports side by side: their parts paired up, and each change in rate split into its causes.
 *
 *   MFLOPS = 1000 x GHz x FLOPs per cycle x CPUs busy
 *
 * so the ratios of the three causes multiply to the ratio of the rates. */
#ifndef TACHO_METRICS_COMPARISON_H
#define TACHO_METRICS_COMPARISON_H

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

/* It points into the reports, which must outlive it. */
struct comparison {
    const struct report *runs[SIDES];
    struct pair total;
    struct pair headline; /* the compute phases if both runs have some, else the total */
    pair_list phases, regions, threads;
    struct report remarks; /* only its findings are used */
};

extern const char *const side_names[SIDES];

void comparison_make(struct comparison *comparison, const struct report *a, const struct report *b);
void comparison_free(struct comparison *comparison);

/* NAN for a side that the pair is not in. */
double pair_wall_s(const struct pair *pair, enum side side);
double pair_mflops(const struct pair *pair, enum side side);
double pair_factor(const struct pair *pair, enum side side, enum factor factor);

struct change pair_change(const struct pair *pair);

#endif
