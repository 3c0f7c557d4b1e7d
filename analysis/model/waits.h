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

/* Of the time in which the program had a process, the least share in which all threads slept. */
double waits_asleep_share(const struct report *report);

enum wait_kind { WAIT_ASLEEP, WAIT_QUEUED, WAIT_IN_MPI, WAIT_SPINNING, WAIT_KINDS };

extern const char *const wait_names[WAIT_KINDS];

/* Parts of the elapsed time. The first two are while no thread ran. The others are of the
 * functions' parts: see report_elapsed_share. */
struct elapsed_waits {
    double seconds[WAIT_KINDS];
};

struct elapsed_waits waits_in_elapsed_time(const struct report *report);

/* The share of the elapsed time that the share of peak speaks for: not other phases, nor sleep. */
double waits_efficiency_covers(const struct report *report);

/* The kernel's share of the sampled CPU time. 0 for a window, where it is not known. */
double waits_kernel_share(const struct report *report);

/* The working time of the region's threads. */
struct spread waits_spread_of_work(const struct parallel_region *region);

#endif
