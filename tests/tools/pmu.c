#include "pmu.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct pmu pmu = {
    .cpu = "skx", .fault = "", .ghz = 3.1, .unhalted = 0.8, .mflops = 20000, .counters = 8
};

double pmu_measure_tsc_ghz(void)
{
    struct timespec a, b;
    /* The first call is slow: it binds the symbol and faults in the vDSO. */
    clock_gettime(CLOCK_MONOTONIC_RAW, &a);
    clock_gettime(CLOCK_MONOTONIC_RAW, &a);
    uint64_t start = __rdtsc();
    usleep(50000);
    clock_gettime(CLOCK_MONOTONIC_RAW, &b);
    return (__rdtsc() - start) / ((b.tv_sec - a.tv_sec) * 1e9 + (b.tv_nsec - a.tv_nsec));
}

static double flops_per_ns(void)
{
    return strcmp(pmu.fault, "zero-flops") != 0 ? pmu.mflops / 1000 : 0;
}

static double intel_fp_arith_rate(unsigned umask)
{
    static const int weight[] = { 1, 1, 2, 4, 4, 8, 8, 16 };
    int kinds = strcmp(pmu.cpu, "bdw_ep") != 0 ? 8 : 6;
    double rate = 0;
    for (int bit = 0; bit < kinds; bit++)
        if (umask >> bit & 1)
            rate += flops_per_ns() / kinds / weight[bit];
    return rate;
}

double pmu_rate(uint32_t type, uint64_t config, int *needed)
{
    bool amd = strncmp(pmu.cpu, "amd", 3) == 0, raw = type == PERF_TYPE_RAW;
    unsigned code = (config & 0xff) | (config >> 24 & 0xf00), umask = config >> 8 & 0xff;

    *needed = 0;
    if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE && !raw)
        return PMU_REAL_EVENT;
    bool generic = type == PERF_TYPE_HARDWARE;
    *needed = amd;
    if (generic ? config == PERF_COUNT_HW_CPU_CYCLES : raw && code == (amd ? 0x76 : 0x3c) && !umask)
        return pmu.ghz * pmu.unhalted;
    if (generic ? config == PERF_COUNT_HW_INSTRUCTIONS : raw && code == 0xc0)
        return 2 * pmu.ghz * pmu.unhalted;
    if (raw && !amd && code == 0 && (umask == 1 || umask == 2)) /* fixed: instructions, cycles */
        return (umask == 1 ? 2 : 1) * pmu.ghz * pmu.unhalted;
    if (generic && config == PERF_COUNT_HW_REF_CPU_CYCLES)
        return amd ? PMU_NO_SUCH_EVENT : pmu.tsc_ghz * pmu.unhalted;
    if (raw && (amd ? code == 0x120 : code == 0 && umask == 3))
        return pmu.tsc_ghz * pmu.unhalted;
    *needed = 1;
    if (raw && amd && code == 0x03) {
        *needed = 2;
        return flops_per_ns() * __builtin_popcount(umask & 0xf) / 4;
    }
    if (raw && !amd && code == 0xc7 && strcmp(pmu.cpu, "hsw_ep") != 0)
        return intel_fp_arith_rate(umask);
    return 0.01;
}
