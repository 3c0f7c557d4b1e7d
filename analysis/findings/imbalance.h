/* Whether ranks, or the threads of a parallel region, wait for one of them that has more work.
 * Balance would save the greatest work less the mean.
 *
 * Serial work is set aside. For threads, that is all outside the regions. For a rank, see
 * report/parallel/extra_work.c. Plain threads and the pools of BLAS get no verdict. */
#ifndef TACHO_FINDINGS_IMBALANCE_H
#define TACHO_FINDINGS_IMBALANCE_H

#include "model/report.h"

struct extra_work {
    char *function;  /* where most of it is, or NULL */
    double serial_s; /* the part that is a serial phase */
};

/* Compares the samples of two of the report's threads, within a region if there is one. */
typedef struct extra_work extra_work_fn(void *context, size_t laggard, size_t peer,
                                        const struct parallel_region *region);

/* Whether lone work is a phase of a rank's work, and not nearly all of it. */
bool imbalance_is_phase(double lone_s, double all_s);

/* Samples are asked for only where there is a suspect. */
void imbalance_judge(struct report *report, extra_work_fn *compare, void *context);

/* Says why ranks have no MPI time. */
void imbalance_explain_no_mpi(struct report *report);

#endif
