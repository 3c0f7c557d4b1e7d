/* Where the sampled CPU time went. */
#ifndef TACHO_METRICS_HOT_FUNCTIONS_H
#define TACHO_METRICS_HOT_FUNCTIONS_H

#include "metrics/history.h"

struct hot_spots;

struct hot_spots *hot_spots_create(void);
void hot_spots_add(struct hot_spots *spots, const struct history *history, struct window window);

/* Names the hottest for the report, and frees the rest. */
void hot_spots_finish(struct hot_spots *spots, struct report *report);

#endif
