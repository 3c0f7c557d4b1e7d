/* Whether two sets of runs differ by more than runs of one program would.
 *
 * A side's spread reaches from its least amount to its upper quartile, as a share of its median: a
 * disturbed run is nearly always a slow one, and one in four is forgiven. The noise is the sum of
 * both spreads. It is at least 5%, as a machine also drifts between one set and the next. That is
 * for five runs a side, and is scaled by the root of their number. For times it is doubled where
 * both sides ran one build with one command on one host, as then chance is the likeliest cause.
 *
 * Much of the noise in a time is the clock's, or a neighbour's. So where the cycles or the
 * instructions show at least half of the same change, with less noise, that noise holds. */
#ifndef TACHO_COMPARE_NOISE_H
#define TACHO_COMPARE_NOISE_H

#include "compare/pair.h"

enum verdict { VERDICT_SAME, VERDICT_MORE, VERDICT_LESS };

struct difference {
    struct spread sides[SIDES];
    double ratio; /* of the medians, B's over A's */
    double noise; /* as a share of the smaller median */
    enum verdict verdict;
};

/* Whether both ran the same builds, with the same command and threads, on the same host, and no
 * FLOP count tells them apart. Not for a script, which may have been edited. */
bool runs_are_twins(const struct report *const runs[SIDES]);

struct difference difference_in(const struct report *const runs[SIDES], enum measure measure,
                                bool are_twins);

/* In the time that a FLOP took, over the whole run. It is VERDICT_SAME where that is not known. */
struct difference difference_in_time_per_flop(const struct report *const runs[SIDES],
                                              bool are_twins);

/* With one run on a side, the noise is only assumed. */
bool difference_has_measured_noise(const struct difference *difference);

/* Whether a ratio is beyond the noise, in either direction. */
bool difference_exceeds_noise(const struct difference *difference, double b_over_a);

#endif
