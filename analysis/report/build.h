/* Turns record files into a report. They are read one at a time, three times over: to survey
 * them, to find the phases, and to fill in the rows. A timeline takes a fourth pass, and two
 * are read once more to explain an imbalance. Only a small job's samples are ever all in memory. */
#ifndef TACHO_REPORT_BUILD_H
#define TACHO_REPORT_BUILD_H

#include "model/report.h"
#include "read/inputs.h"
#include "report/stacks/gathering.h"
#include "symbols/function_finder.h"

struct build_options {
    struct window window; /* -INFINITY and INFINITY for the whole run */
    double total_flops;   /* NAN unless given */
    enum grouping grouping;
    struct stack_choice stacks;
    const char *only_run;                        /* NULL for all */
    bool with_timeline;                          /* fill in thread_order, tracks and calls */
    bool is_compared;                            /* see runs.h */
    bool everything;                             /* list even the least function */
    bool all_lines;                              /* and give each a listing with every line */
    void (*progress)(size_t done, size_t total); /* may be NULL */

    /* For one of many reports, whose cost must follow the size of its records. It places
     * phases only as finely as its samples allow, studies only code that could be a cause, saves no
     * names and seeks no stray records. */
    bool is_summary;
    struct function_finder *finder; /* that several reports share, or NULL */
};

enum build_result { BUILT, BUILD_NO_RECORDS, BUILD_EMPTY_WINDOW };

struct build_options build_defaults(void);

/* The report must be freed whatever the result. After a failure its findings name the damaged
 * files, and its window is the whole run's. */
enum build_result report_build(struct report *report, const struct inputs *inputs,
                               const struct build_options *options);

#endif
