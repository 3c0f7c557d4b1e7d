/* A report's tracks, for the page. */
#ifndef TACHO_RENDER_HTML_TIMELINE_H
#define TACHO_RENDER_HTML_TIMELINE_H

#include "render/html/labels.h"

/* The whole run's figures in each step, and its phases. */
json_t *page_timeline(const struct report *report);
json_t *page_elapsed(const struct report *report);

/* The rows of the heat map. */
json_t *page_tracks(const struct report *report, struct labels *labels);

#endif
