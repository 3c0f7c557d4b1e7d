/* What a comparison opens with, in every format that has prose. The caller frees each result. */
#ifndef TACHO_COMPARE_ANSWER_H
#define TACHO_COMPARE_ANSWER_H

#include "compare/comparison.h"

/* How the whole run changed, and what changed it. */
char *answer_of(const struct comparison *comparison);

/* The noise and what it rests on, or that it cannot be known. */
char *answer_on_noise(const struct comparison *comparison);

/* Each run's first cause in its code, or NULL if neither has one. */
char *answer_on_causes(const struct comparison *comparison);

/* NULL, or what stands in place of the ratios of a pair that one run lacks. */
char *answer_on_lack(const struct pair *pair);

/* Holds B against a limit on its increase, which is a share of A. NULL for a clear pass. */
char *answer_at_gate(const struct comparison *comparison, double limit, bool *fails);

/* A figure of the whole run. Its ratio is NAN where the values are not comparable. */
struct compared_figure {
    const char *label;
    double values[SIDES], ratio;
    bool is_count; /* it takes the marks of a count that is not whole */
};

typedef LIST(struct compared_figure) compared_figures;

/* Those that were measured. They include the split of the rate only if the runs are alike. */
compared_figures answer_figures(const struct comparison *comparison);

#endif
