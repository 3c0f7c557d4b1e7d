/* FLOPs per cycle, against what the core could do. */
#ifndef TACHO_REPORT_PHASES_EFFICIENCY_H
#define TACHO_REPORT_PHASES_EFFICIENCY_H

#include "model/report.h"

/* Needs the report's threads and phases. */
struct efficiency efficiency_of(const struct report *report);

#endif
