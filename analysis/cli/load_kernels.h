/* Loops that keep a core's double-precision units full. They are assembly, so that neither their
 * speed nor their operation count depends on the compiler. */
#ifndef TACHO_CLI_LOAD_KERNELS_H
#define TACHO_CLI_LOAD_KERNELS_H

#include "read/load_log.h"

/* Runs for about a million cycles, and returns the FLOPs that it did. */
typedef double kernel_fn(void);

/* NULL if this CPU cannot run it. */
kernel_fn *load_kernel(enum kernel kernel);

#endif
