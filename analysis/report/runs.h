/* Chooses among the runs that a directory holds, so that no two are summed as one.
 *
 * A report is of each directory's latest run. A batch job's steps and an array's elements stay
 * together, unless the job's busiest program ran more than once outside a launch. For a comparison,
 * a second launch of it and another element are other runs too. The runs of --repeat form a series,
 * whose report is that of the run with the median time, with the measures of all. */
#ifndef TACHO_REPORT_RUNS_H
#define TACHO_REPORT_RUNS_H

#include "report/build.h"

/* report_build for that choice, or for what only_run names. It marks the other inputs. */
enum build_result runs_build_report(struct report *report, struct inputs *inputs,
                                    const struct build_options *options);

/* Of the current directory and those in it, the one with the record that began last; or NULL. The
 * caller frees it. */
char *runs_find_latest_here(void);

#endif
