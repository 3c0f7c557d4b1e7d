/* The columns that the tables of loops, functions and libraries share. */
#ifndef TACHO_RENDER_TERMINAL_CODE_CELLS_H
#define TACHO_RENDER_TERMINAL_CODE_CELLS_H

#include "render/figures.h"
#include "render/terminal/grid.h"

/* One for all those tables. */
struct rate_scale code_scale_of(const struct report *report);

struct grid *code_grid_create(const char *name, enum figure_place place, struct rate_scale scale);

/* After the row's name. */
void code_grid_cells(struct grid *grid, enum figure_place place, struct rate_scale scale,
                     struct subject subject);

#endif
