/* What the load of 'tacho check' knows about itself, and the profile cannot. Both ends are the
 * same binary, so it travels as plain structures. */
#ifndef TACHO_READ_WORKLOAD_LOG_H
#define TACHO_READ_WORKLOAD_LOG_H

#include "util/list.h"

#include <stdint.h>

/* The load calls it once for each sleep, and it is hooked. */
#define WORKLOAD_HOOKED_FUNCTION "nanosleep"

enum kernel { KERNEL_SCALAR, KERNEL_NEON, KERNEL_AVX2, KERNEL_AVX512, KERNELS };

enum stage { STAGE_ALONE, STAGE_TOGETHER, STAGES };

/* One thread, pinned to one CPU, running one kernel. */
struct trial {
    uint32_t tid, cpu;
    enum stage stage;
    enum kernel kernel;
    double flops;
};

struct sleep_test {
    uint32_t tid, sleeps, interrupted;
};

/* In the stream the sleep test comes first, and trials follow to its end. */
struct workload_log {
    struct sleep_test sleep_test;
    LIST(struct trial) trials;
};

#endif
