/* How the tables with a row per thread name one. */
#ifndef TACHO_RENDER_THREAD_CELLS_H
#define TACHO_RENDER_THREAD_CELLS_H

#include "metrics/report.h"
#include "render/grid.h"

/* Begins a row with its name and its id. */
static inline void grid_thread_row(struct grid *grid, const struct report *report, size_t thread)
{
    char *label = report_thread_label(report, thread);
    grid_row(grid, "%s", label);
    grid_text(grid, "%u", report->threads.at[thread].tid);
    free(label);
}

#endif
