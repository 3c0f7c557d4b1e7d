/* Loops that load and store as fast as a core can. They are assembly, so that their speed does not
 * depend on the compiler. */
#ifndef TACHO_CHECK_LOAD_STREAM_KERNELS_H
#define TACHO_CHECK_LOAD_STREAM_KERNELS_H

#include "check/load/workload_log.h"

enum { STREAM_ARRAYS = 3, STREAM_ALIGNMENT = 4096 };

enum stream_kind {
    STREAM_TRIAD,          /* a = b + 3 c */
    STREAM_UNCACHED_TRIAD, /* the same, with stores that bypass the caches */
    STREAM_LOADS,          /* it reads all three arrays */
    STREAM_KINDS
};

/* Goes over `bytes` of each array, `passes` times. The arrays and `bytes` are multiples of
 * STREAM_ALIGNMENT. */
typedef void stream_fn(double *a, const double *b, const double *c, size_t bytes, size_t passes);

/* NULL if this CPU has no vectors of that width. */
stream_fn *stream_kernel(enum stream_kind kind, enum width width);

#endif
