/* FLOPs per cycle, against what the core could do. */
#ifndef TACHO_METRICS_EFFICIENCY_H
#define TACHO_METRICS_EFFICIENCY_H

#include "metrics/report.h"

/* Needs the report's threads and phases. */
struct efficiency efficiency_of(const struct report *report);

#endif
