/* The ways of showing a live view. */
#ifndef TACHO_TOP_LIVE_H
#define TACHO_TOP_LIVE_H

#include "top/view.h"

#include <stdio.h>

struct live_layout {
    size_t lines, columns;  /* that the table may take */
    enum grouping grouping; /* BY_THREAD, BY_RANK, or BY_DEFAULT for threads if they fit */
    bool colour, everything;
    bool has_paths; /* the user named some */
};

void render_live_table(const struct live_view *view, const struct live_layout *layout, FILE *out);
void render_live_json(const struct live_view *view, FILE *out);

#endif
