/* Columns for a terminal. Text is made printable on the way through. */
#ifndef TACHO_RENDER_GRID_H
#define TACHO_RENDER_GRID_H

#include <stdio.h>

struct grid;

/* Headings end with NULL. The first `text_columns` hold text and the rest figures. The first
 * column is cut to what the others leave of the screen. */
struct grid *grid_create(const char *const *headings, int text_columns);

/* Cells are filled from the left; a new row leaves the rest of the last one empty. */
void grid_row(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));
void grid_text(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "n/a" for NAN. */
void grid_figure(struct grid *grid, double value, int decimals);
void grid_seconds(struct grid *grid, double seconds);
void grid_rate(struct grid *grid, double rate);

/* Prints it, and frees it. */
void grid_print(struct grid *grid, FILE *out);

#endif
