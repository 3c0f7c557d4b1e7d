/* The rows of a run's tables. Where a job has more than a page can hold, they follow the report's
 * thread order, so that the slow ones are kept. */
#ifndef TACHO_RENDER_HTML_TABLES_H
#define TACHO_RENDER_HTML_TABLES_H

#include "render/formats.h"
#include "render/html/labels.h"

/* The figures that each kind of row has, from render/figures.h. */
json_t *page_columns(void);

json_t *page_tables(const struct report *report, const struct render_options *options,
                    struct labels *labels);

#endif
