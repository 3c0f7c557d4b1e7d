/* Findings about the FLOP count: why there is none, or how far it can be trusted. */
#ifndef TACHO_METRICS_FLOPS_CAVEATS_H
#define TACHO_METRICS_FLOPS_CAVEATS_H

#include "metrics/report.h"

void flops_caveats_report(struct report *report, bool has_masked_code);

#endif
