/* What became of a run's elapsed time, as the threads that set its length saw it.
 * report/rows/elapsed_split.h says which those are. */
#ifndef TACHO_MODEL_ELAPSED_H
#define TACHO_MODEL_ELAPSED_H

#include "shared/wait_calls.h"
#include "timeline/tally.h"

enum { REPORT_BINS = 240 };

/* The parts add up to the time in which the program had a thread. */
struct elapsed {
    double part_s[TIME_PARTS];
    double asleep_s[WAIT_KINDS];
    bool has_kinds;                       /* some record has its waits timed */
    float bin_s[REPORT_BINS][TIME_PARTS]; /* in equal parts of the window */
};

double elapsed_all_s(const struct elapsed *elapsed);
double elapsed_share(const struct elapsed *elapsed, enum time_part part);

/* NAN unless it has kinds. */
double elapsed_share_asleep_on(const struct elapsed *elapsed, enum wait_kind kind);

struct wait_kind_names {
    const char *key;    /* for scripts */
    const char *phrase; /* to follow "asleep " */
};

extern const struct wait_kind_names wait_kind_names[WAIT_KINDS];

/* NULL for CALL_unknown. */
const char *wait_call_name(enum wait_call call);

#endif
