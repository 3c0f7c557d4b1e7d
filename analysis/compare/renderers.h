/* The ways of showing a comparison. */
#ifndef TACHO_COMPARE_RENDERERS_H
#define TACHO_COMPARE_RENDERERS_H

#include "compare/comparison.h"
#include "render/formats.h"
#include "render/json_values.h"

void render_comparison_table(const struct comparison *comparison, char *const paths[SIDES],
                             const struct render_options *options, FILE *out);
void render_comparison_html(const struct comparison *comparison, char *const paths[SIDES],
                            const struct render_options *options, FILE *out);
void render_comparison_json(const struct comparison *comparison, char *const paths[SIDES],
                            FILE *out);

#endif
