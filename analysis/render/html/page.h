/* One page that needs nothing else: the files under render/page/ around its data as JSON.
 * Users' text reaches the page only inside that JSON. page/data.d.ts gives its shape. */
#ifndef TACHO_RENDER_HTML_PAGE_H
#define TACHO_RENDER_HTML_PAGE_H

#include "render/formats.h"
#include "render/json_values.h"

/* A figure with no more digits than the page shows. */
json_t *page_figure(double value);

/* Turns an array of objects with like keys into an array for each key, or a single value where all
 * rows agree. `count` includes the rows that were left out. It releases the rows. */
json_t *page_rows(json_t *rows, size_t count);

/* `kind` chooses what the script draws. It releases the data. */
void page_write(const char *kind, json_t *data, const struct render_options *options, FILE *out);

#endif
