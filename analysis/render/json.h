/* The report as JSON values, for every format that is made of them. */
#ifndef TACHO_RENDER_JSON_H
#define TACHO_RENDER_JSON_H

#include "metrics/report.h"

#include <jansson.h>
#include <stdio.h>

/* null for NAN. */
json_t *json_figure(double value);
json_t *json_count(double value);

/* Adds the fields that every row has, and returns the object. */
json_t *json_with_row(json_t *object, const struct row *row);

json_t *json_of_findings(const struct report *report);
json_t *json_of_report(const struct report *report);

/* Writes the value and a newline, and releases it. */
void json_print(json_t *value, FILE *out);

#endif
