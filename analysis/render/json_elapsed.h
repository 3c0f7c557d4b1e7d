/* The members of a report's JSON that account for its elapsed time. */
#ifndef TACHO_RENDER_JSON_ELAPSED_H
#define TACHO_RENDER_JSON_ELAPSED_H

#include "model/report.h"

#include <jansson.h>

/* Adds elapsed, waits, kernel_times and timeline, and returns the object. */
json_t *json_with_elapsed(json_t *object, const struct report *report);

#endif
