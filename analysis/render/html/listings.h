/* The hottest functions' lines and instructions, for the page. */
#ifndef TACHO_RENDER_HTML_LISTINGS_H
#define TACHO_RENDER_HTML_LISTINGS_H

#include "render/formats.h"
#include "render/json_values.h"

/* Pages go to vendors, so they hold the text of source files only if the options ask for it. */
json_t *page_listings(const struct report *report, const struct render_options *options);

#endif
