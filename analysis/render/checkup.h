/* The ways of showing the result of 'tacho check'. */
#ifndef TACHO_RENDER_CHECKUP_H
#define TACHO_RENDER_CHECKUP_H

#include "metrics/checkup.h"
#include "render/renderers.h"

void render_checkup_table(const struct checkup *checkup, const struct render_options *options,
                          FILE *out);
void render_checkup_json(const struct checkup *checkup, FILE *out);

#endif
