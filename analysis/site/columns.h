/* The columns of a job. Each is declared once, in columns.c, and every format walks that table. */
#ifndef TACHO_SITE_COLUMNS_H
#define TACHO_SITE_COLUMNS_H

#include "site/site.h"

#include <jansson.h>

struct job_column {
    const char *key;     /* It names the JSON member and the CSV column. */
    const char *heading; /* The terminal shows it if it has one. */
    bool is_only_in_json, is_flag, is_left_aligned;
    int decimals; /* in CSV; a number with none is a count */

    /* One of these gives the value: NAN or NULL if it was not measured. */
    double (*number)(const struct job *job);
    const char *(*text)(const struct job *job);
    json_t *(*list)(const struct job *job); /* CSV has an array's texts, or an object's pairs */
    enum flops_bound (*bound)(const struct job *job); /* may be NULL */

    /* Without `cell`, the terminal shows the text, or the number with its bound. */
    char *(*cell)(const struct job *job); /* allocated, and printable */

    /* Prometheus has it if it names a gauge. A scale turns it into whole base units. */
    const char *gauge, *help;
    double scale;
    const char *(*source)(const struct job *job); /* may be NULL */
};

/* Scripts rely on their positions in CSV, so a new one goes last. A NULL key ends the table. */
extern const struct job_column job_columns[];

/* The column must have a heading. The caller frees the text. */
char *job_cell(const struct job_column *column, const struct job *job);

#endif
