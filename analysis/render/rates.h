/* FLOP rates as people read them. Formats for scripts keep MFLOPS. */
#ifndef TACHO_RENDER_RATES_H
#define TACHO_RENDER_RATES_H

#include "model/report.h"

/* Rates that stand together share a scale, so that they can be compared at a glance. */
struct rate_scale {
    const char *unit;
    double mflops; /* in one of that unit */
    int decimals;
};

/* The scale that suits rates up to this one. NAN gives MFLOPS. */
struct rate_scale rate_scale_for(double mflops);

/* The scale of a report's tables and charts. */
struct rate_scale rate_scale_of_report(const struct report *report);

/* A rate far below the scale gets more decimals. The caller frees the text. */
char *rate_digits(struct rate_scale scale, double mflops);

/* The digits and what stands before them, in a table; and those and the unit, in a sentence. A rate
 * that strays could give is only said to be small. The caller frees the text. */
char *rate_cell(struct rate_scale scale, double mflops, enum flops_bound bound);
char *rate_words(double mflops, enum flops_bound bound);

/* What stands before a partial count in a sentence, and in a table. */
const char *bound_words(enum flops_bound bound);
const char *bound_mark(enum flops_bound bound);

#endif
