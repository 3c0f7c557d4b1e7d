/* The result of 'tacho check': what can be measured here, and how each CPU did under load. */
#ifndef TACHO_METRICS_CHECKUP_H
#define TACHO_METRICS_CHECKUP_H

#include "metrics/report.h"
#include "read/node.h"
#include "read/workload_log.h"

/* One trial. Rates are per second of CPU time, so other work on the node does not lower them. */
struct trial_result {
    bool was_run;
    double ghz, gflops, flops_per_cycle;
    double cpu_s, on_cpu; /* on_cpu: its share of the thread's life */
    double flops, counted_flops;
};

struct checked_cpu {
    uint32_t number;
    int core, socket; /* -1 if unknown */
    struct cpu_policy policy;
    struct trial_result results[STAGES][KERNELS];
    bool is_slow;
};

struct ability {
    const char *name;
    bool is_available;
    char *detail; /* how it is measured, or why it is not and the remedy */
};

/* What was asked of the machine directly. */
struct probed_node {
    struct node node;
    int pmu_error;
    const char *papi_failure; /* NULL if PAPI works */
    struct papi_facts papi;
};

struct checkup {
    struct report *profile; /* of the load; its findings become the checkup's */
    struct probed_node probed;
    double nominal_ghz;
    bool has_kernel[KERNELS];
    LIST(struct checked_cpu) cpus; /* by number */
    LIST(struct ability) abilities;
};

extern const char *const kernel_names[KERNELS];
extern const char *const stage_names[STAGES];

void checkup_free(struct checkup *checkup);

/* True unless there is a verdict, even if no CPU could be judged. */
bool checkup_is_healthy(const struct checkup *checkup);

#endif
