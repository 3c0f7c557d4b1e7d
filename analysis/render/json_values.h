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

/* The same for allocated text, which it frees. */
json_t *json_text(char *text);

/* Adds the peaks and the bandwidths. */
json_t *json_with_roofs(json_t *object, const struct roofs *roofs);

/* null unless the report is of a series. */
json_t *json_of_repeats(const struct report *report);

json_t *json_of_causes(cause_list causes);
json_t *json_of_findings(finding_list findings);

/* Jansson's json_dumpf, which also escapes whatever a terminal would act on. */
void json_write(const json_t *value, size_t flags, FILE *out);

/* Also escapes "<", the only character that HTML acts on inside a script element. */
void json_write_in_script(const json_t *value, size_t flags, FILE *out);

/* Writes the value and a newline, and releases it. */
void json_print(json_t *value, FILE *out);

#endif
