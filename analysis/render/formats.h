/* The ways of showing a report. */
#ifndef TACHO_RENDER_FORMATS_H
#define TACHO_RENDER_FORMATS_H

#include "metrics/report.h"

#include <stdio.h>

struct render_options {
    bool colour;
    bool everything; /* fold nothing away */
};

typedef void render_fn(const struct report *report, const struct render_options *options,
                       FILE *out);

struct format {
    const char *name;
    render_fn *render;
    bool needs_tracks;
};

/* The default first; a NULL name ends it. */
extern const struct format formats[];

render_fn render_table, render_json, render_csv, render_html, render_trace;

#endif
