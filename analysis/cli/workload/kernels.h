/* Loops that keep a core's double-precision units full. They are assembly, so that neither their
 * speed nor their operation count depends on the compiler. */
#ifndef TACHO_CLI_WORKLOAD_KERNELS_H
#define TACHO_CLI_WORKLOAD_KERNELS_H

#include "read/workload_log.h"

/* Runs for about a million cycles, and returns the FLOPs that it did. */
typedef double kernel_fn(void);

/* NULL if this CPU cannot run it. */
kernel_fn *workload_kernel(enum kernel kernel);

#endif
