/* The ways of showing a comparison. */
#ifndef TACHO_RENDER_COMPARISON_H
#define TACHO_RENDER_COMPARISON_H

#include "metrics/comparison.h"
#include "render/renderers.h"

void render_comparison_table(const struct comparison *comparison, char *const paths[SIDES],
                             const struct render_options *options, FILE *out);
void render_comparison_json(const struct comparison *comparison, char *const paths[SIDES],
                            FILE *out);

#endif
