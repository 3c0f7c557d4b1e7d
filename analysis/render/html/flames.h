/* The data of a page's flame graph. However large a tree is, only its heaviest nodes go there. */
#ifndef TACHO_RENDER_HTML_FLAMES_H
#define TACHO_RENDER_HTML_FLAMES_H

#include "render/json_values.h"

/* null if the report has no stacks. */
json_t *page_flames(const struct report *report);

/* Both runs in one tree, where a node is as wide as in the run in which it took longer. Frames go
 * by their names, and those with none by their module, unless that is the same build in both. */
json_t *page_flames_of_change(const struct report *a, const struct report *b);

#endif
