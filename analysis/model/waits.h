/* Figures of waiting that follow from a whole report. docs/parallel.md defines them. */
#ifndef TACHO_MODEL_WAITS_H
#define TACHO_MODEL_WAITS_H

#include "model/report.h"

/* Whether this is the main thread of a rank that uses MPI. */
bool waits_leads_rank(const struct report *report, const struct thread_report *thread);

/* Over the ranks that use MPI. The count of `mpi_s` is 0 if there are none. */
struct mpi_summary {
    struct spread mpi_s;
    double share;        /* of their CPU time */
    double asleep_share; /* of the life of their main threads */
};

struct mpi_summary waits_in_mpi(const struct report *report);

/* The parts of the elapsed time on a CPU that only wait: see report_elapsed_share. */
struct busy_waits {
    double mpi_s, spinning_s;
};

struct busy_waits waits_on_cpu(const struct report *report);

/* The share of the elapsed time that the share of peak speaks for: not other phases, nor sleep. */
double waits_efficiency_covers(const struct report *report);

/* The working time of the region's threads. */
struct spread waits_spread_of_work(const struct parallel_region *region);

#endif
