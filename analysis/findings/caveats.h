/* Findings about the measurement itself: for each figure that is missing or partial, why, and
 * what to do about it. */
#ifndef TACHO_FINDINGS_CAVEATS_H
#define TACHO_FINDINGS_CAVEATS_H

#include "findings/flops_caveats.h"
#include "model/report.h"
#include "timeline/history.h"

/* Zero bytes to begin with. */
struct caveats {
    size_t unfinished, sandboxed;
    uint32_t unfinished_pid;
    unsigned faults, limits;
    double bad_readings;
    size_t without_descriptors, without_counters, counters_gone, unsampled;
    double recorded_cpu_s, unrecorded_cpu_s; /* of whole lives, whatever the window */
    double user_only_cpu_s, user_only_system_s;
    double abandoned_calls;
    size_t own_samples, timing_samples; /* in tacho's code; those in its timing of calls */
    bool sampling_off;
    struct flops_evidence flops;
};

void caveats_add(struct caveats *caveats, const struct history *history);

/* Needs the report's rows. */
void caveats_report(const struct caveats *caveats, struct report *report);

#endif
