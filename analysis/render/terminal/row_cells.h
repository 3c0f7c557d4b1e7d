/* The cells of a report's row in a terminal table: the name of a thread, and the figures. */
#ifndef TACHO_RENDER_TERMINAL_ROW_CELLS_H
#define TACHO_RENDER_TERMINAL_ROW_CELLS_H

#include "model/report.h"
#include "render/figures.h"
#include "render/formats.h"
#include "render/terminal/grid.h"

/* A table's headings and all of its rows must be written from the same columns. */
struct columns {
    LIST(struct figure) figures;
    struct rate_scale rates;
};

/* The caller frees the list of figures. */
struct columns columns_in(enum figure_place place, const struct report *report);

/* Begins a row with the thread's name and its id. */
void grid_thread_row(struct grid *grid, const struct report *report, size_t thread);

void grid_figure_columns(struct grid *grid, struct columns shown);
void grid_figure_cells(struct grid *grid, struct columns shown, struct subject subject);
void grid_figure_text(struct grid *grid, const struct figure *figure,
                      const struct subject *subject);

/* Returns the number as the terminal shows it, which for a share is a percentage. */
double shown_number(const struct figure *figure, struct subject subject);

/* Fills the cells from a shown number for each figure, such as its median. Text stays empty. */
void grid_number_cells(struct grid *grid, struct columns shown, const double *numbers,
                       enum flops_bound bound);

/* Prints the table after a blank line, and frees the grid. Only --all keeps a column that is n/a in
 * every row: the report's findings say why it is. */
mark_set print_row_table(struct grid *grid, const struct render_options *options, FILE *out);

#endif
