/* Turns record files into a report. They are read one at a time, three times over: to survey
 * them, to find the phases, and to fill in the rows. Samples are never all in memory. */
#ifndef TACHO_METRICS_BUILD_H
#define TACHO_METRICS_BUILD_H

#include "metrics/report.h"
#include "read/inputs.h"

struct build_options {
    struct window window; /* -INFINITY and INFINITY for the whole run */
    double total_flops;   /* NAN unless given */
    enum grouping grouping;
    const char *only_run;                        /* NULL for all */
    bool with_timeline;                          /* fill in the report's tracks and calls */
    void (*progress)(size_t done, size_t total); /* may be NULL */
};

enum build_result { BUILT, BUILD_NO_RECORDS, BUILD_EMPTY_WINDOW };

struct build_options build_defaults(void);

/* The report must be freed whatever the result. After a failure its findings name the damaged
 * files, and its window is the whole run's. */
enum build_result report_build(struct report *report, const struct inputs *inputs,
                               const struct build_options *options);

#endif
