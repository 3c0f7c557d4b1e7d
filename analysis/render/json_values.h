/* The pieces that every JSON output is made of. */
#ifndef TACHO_RENDER_JSON_VALUES_H
#define TACHO_RENDER_JSON_VALUES_H

#include "metrics/report.h"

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

/* Adds the fields that every row has, and returns the object. */
json_t *json_with_row(json_t *object, const struct row *row);

json_t *json_of_findings(finding_list findings);

/* Writes the value and a newline, and releases it. */
void json_print(json_t *value, FILE *out);

#endif
