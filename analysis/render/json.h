/* The document of --format json as a tree, for the page to embed. */
#ifndef TACHO_RENDER_JSON_H
#define TACHO_RENDER_JSON_H

#include "render/json_values.h"

json_t *json_of_report(const struct report *report);

#endif
