/* What a whole run cost, by each measure that two runs can be held against each other by. */
#ifndef TACHO_MODEL_MEASURES_H
#define TACHO_MODEL_MEASURES_H

#include "model/report.h"

extern const char *const measure_names[MEASURES];

struct run_measures measures_of(const struct report *report);

/* Over the report's runs. */
struct spread measures_spread(const struct report *report, enum measure measure);

#endif
