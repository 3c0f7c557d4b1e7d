/* The simulated CPU: which events it has and how fast each counts. */
#ifndef SIMPMU_PMU_H
#define SIMPMU_PMU_H

#include <stdint.h>

#define PMU_REAL_EVENT (-1.0) /* not a hardware event, so left to the kernel */
#define PMU_NO_SUCH_EVENT (-2.0)

struct pmu {
    const char *cpu, *fault;
    double ghz, unhalted, mflops, tsc_ghz;
    int counters;
};

extern struct pmu pmu;

double pmu_measure_tsc_ghz(void);

/* Counts per nanosecond, or a value above; *needed is the number of programmable counters taken. */
double pmu_rate(uint32_t type, uint64_t config, int *needed);

#endif
