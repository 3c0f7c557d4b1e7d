/* Two reports side by side: how much the whole run changed, its parts paired up, and what makes the
 * runs hard to compare. */
#ifndef TACHO_COMPARE_COMPARISON_H
#define TACHO_COMPARE_COMPARISON_H

#include "compare/noise.h"

/* It points into the reports, which must outlive it. They must list every function. */
struct comparison {
    const struct report *runs[SIDES];
    enum measure measure;
    struct difference change, time_per_flop;
    bool are_twins; /* see runs_are_twins */
    /* They did other work in the same time or CPU time, as a benchmark does that runs by the clock.
     * Its rate is then the result, in every part. */
    bool runs_by_clock;
    size_t threads_at_once[SIDES]; /* that work */
    struct pair total;
    struct pair compute; /* all compute phases; it is in no run that has none */
    pair_list phases, threads;
    pair_list functions, waits, regions; /* the largest change first */
    LIST(const struct pair *) ranking;   /* those three together, in that order too */
    finding_list findings;
};

/* NULL, or why the runs cannot be compared by this measure, and the remedy. Allocated. */
char *comparison_obstacle(const struct report *const runs[SIDES], enum measure measure);

void comparison_make(struct comparison *comparison, const struct report *a, const struct report *b,
                     enum measure measure);
void comparison_free(struct comparison *comparison);

#endif
