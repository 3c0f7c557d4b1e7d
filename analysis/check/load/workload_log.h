/* What the load of 'tacho check' knows about itself, and the profile cannot. Both ends are the
 * same binary, so it travels as plain structures. */
#ifndef TACHO_CHECK_LOAD_WORKLOAD_LOG_H
#define TACHO_CHECK_LOAD_WORKLOAD_LOG_H

#include "shared/vocabulary.h"

#include "check/node/sensors.h"
#include "util/list.h"

#include <stdint.h>

/* This function is hooked to test hooking. The load calls it once for each sleep. */
#define WORKLOAD_HOOKED_FUNCTION "nanosleep"

enum kernel { KERNEL_SCALAR, KERNEL_NEON, KERNEL_AVX2, KERNEL_AVX512, KERNELS };

enum stage { STAGE_ALONE, STAGE_TOGETHER, STAGES };

enum width { WIDTH_SCALAR, WIDTH_128, WIDTH_256, WIDTH_512, WIDTHS };

#define PROVED_PRECISIONS (PRECISION_SINGLE + 1)

enum purpose {
    PURPOSE_LOAD,  /* to find a CPU's clock and rate under a kernel, in a stage */
    PURPOSE_PROOF, /* to give the counters a known count of one width and precision */
    PURPOSE_CHAIN, /* to find a CPU's stops without counters */
    PURPOSE_HOLD,  /* to find a CPU's clock and rate in one step of a long load */
    PURPOSES,
};

enum { HELD_STEPS = 12 };

/* One thread, pinned to one CPU, running one loop. */
struct trial {
    uint32_t tid, cpu;
    enum purpose purpose;
    enum stage stage;
    enum kernel kernel;
    enum width width;
    enum precision precision;
    unsigned step;
    double flops;
    double duty; /* that the chain found, or NAN */
};

struct sleep_test {
    uint32_t tid, sleeps, interrupted;
};

/* In the stream the sleep test comes first, and trials follow to its end. */
struct workload_log {
    struct sleep_test sleep_test;
    LIST(struct trial) trials;

    /* The command adds these. */
    double held_s;
    struct sensors sensors;
};

#endif
