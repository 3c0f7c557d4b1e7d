/* The ways of showing a report. */
#ifndef TACHO_RENDER_RENDERERS_H
#define TACHO_RENDER_RENDERERS_H

#include "metrics/report.h"

#include <stdio.h>

struct render_options {
    bool colour;
    bool everything; /* fold nothing away */
};

typedef void render_fn(const struct report *report, const struct render_options *options,
                       FILE *out);

render_fn render_table, render_json, render_csv, render_html, render_trace;

#endif
