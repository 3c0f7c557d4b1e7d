/* Columns for a terminal. Text is made printable on the way through. */
#ifndef TACHO_RENDER_TERMINAL_GRID_H
#define TACHO_RENDER_TERMINAL_GRID_H

#include "render/rates.h"

#include <stdio.h>

struct grid;

/* Headings end with NULL. The first `text_columns` hold text and the rest figures. The first
 * column is cut to what the others leave of the terminal. */
struct grid *grid_create(const char *const *headings, int text_columns);

/* Adds a column of figures on the right. Call it before the first row. */
void grid_column(struct grid *grid, const char *heading);

/* The same for one that a narrow terminal gives up to keep the names whole. */
void grid_spare_column(struct grid *grid, const char *heading);

/* Cells are filled from the left; a new row leaves the rest of the last one empty. */
void grid_row(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));
void grid_text(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For the latest row. The first goes before its name, however that is cut. The second goes after
 * its last cell, and may run across the columns that are empty. */
void grid_indent(struct grid *grid, const char *indent);
void grid_remark(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "n/a" for NAN. */
void grid_figure(struct grid *grid, double value, int decimals);
void grid_seconds(struct grid *grid, double seconds);
void grid_rate(struct grid *grid, struct rate_scale scale, double mflops, enum flops_bound bound);
void grid_bounded(struct grid *grid, double value, int decimals, enum flops_bound bound);

/* About three digits, and no exponent. */
void grid_rounded(struct grid *grid, double value, enum flops_bound bound);

/* Leaves out the columns that hold nothing but "n/a" or "-". Call it after the last row. */
void grid_drop_unmeasured(struct grid *grid);

/* A bit for each kind of bound that a table's rates were marked with. */
typedef unsigned mark_set;

void grid_free(struct grid *grid);

/* Prints it, and frees it. */
mark_set grid_print(struct grid *grid, FILE *out);

/* Says what the marks mean. The bit APPORTIONED in place of an estimate's stands for FLOPs under
 * their callers. */
enum { APPORTIONED = 1 << (BOUND_ESTIMATE + 1) };
mark_set marks_as_apportioned(mark_set marks);
void print_mark_legend(mark_set marks, FILE *out);

#endif
