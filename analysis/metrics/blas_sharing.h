/* Shares the FLOPs of each outermost BLAS call among the threads, by their CPU time in it. */
#ifndef TACHO_METRICS_BLAS_SHARING_H
#define TACHO_METRICS_BLAS_SHARING_H

#include "metrics/history.h"

/* Adds the shares to the threads' histories, as stretches of their own. */
void blas_share_flops(struct history *history);

#endif
