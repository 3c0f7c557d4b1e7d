/* The pieces that every JSON output is made of. */
#ifndef TACHO_RENDER_JSON_VALUES_H
#define TACHO_RENDER_JSON_VALUES_H

#include "model/report.h"

#include <jansson.h>
#include <stdio.h>

enum { FIGURE_DIGITS = 15 };

/* null for NAN. */
json_t *json_figure(double value);
json_t *json_count(double value);

/* null for a negative number. */
json_t *json_known(int value);

/* null for NULL or empty text. */
json_t *json_name(const char *name);

/* Adds the figures of these places, from enum figure_place, and returns the object. */
json_t *json_with_figures(json_t *object, const struct row *row, unsigned places);

/* Adds the figures that every row has. */
json_t *json_with_row(json_t *object, const struct row *row);

/* Also adds the figures that describe the row's code. */
json_t *json_with_row_and_code(json_t *object, const struct row *row);

/* Adds the figures that only a row of whole threads has. */
json_t *json_with_waits(json_t *object, const struct row *row);

/* Adds the figures of a function or a library. */
json_t *json_with_code_row(json_t *object, const struct code_row *row);

/* Adds the peaks and the bandwidths. */
json_t *json_with_roofs(json_t *object, const struct roofs *roofs);

json_t *json_of_function(const struct hot_function *function);

/* null unless the report is of a series. */
json_t *json_of_repeats(const struct report *report);

json_t *json_of_findings(finding_list findings);

/* Jansson's json_dumpf, which also escapes whatever a terminal would act on. */
void json_write(const json_t *value, size_t flags, FILE *out);

/* Also escapes "<", the only character that HTML acts on inside a script element. */
void json_write_in_script(const json_t *value, size_t flags, FILE *out);

/* Writes the value and a newline, and releases it. */
void json_print(json_t *value, FILE *out);

#endif
