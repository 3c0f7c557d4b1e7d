/* The values of --format, and the ways of showing a report. */
#ifndef TACHO_RENDER_FORMATS_H
#define TACHO_RENDER_FORMATS_H

#include "model/report.h"

#include <stdio.h>

enum format {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_HTML,
    FORMAT_TRACE,
    FORMAT_PROMETHEUS,
    FORMAT_FOLDED,
    FORMAT_PPROF,
    FORMATS
};

extern const char *const format_names[FORMATS];

struct render_options {
    bool colour;
    bool everything;                     /* It is set by --all: nothing is folded away. */
    size_t top;                          /* The rows in each table, or 0 to let each choose. */
    bool with_source, with_instructions; /* These are set by the options of those names. */
};

/* How many of `count` rows are shown where there is room for `most`. */
static inline size_t rows_shown(const struct render_options *options, size_t count, size_t most)
{
    most = options->top ? options->top : options->everything ? count : most;
    return count < most ? count : most;
}

typedef void render_fn(const struct report *report, const struct render_options *options,
                       FILE *out);

render_fn render_table, render_json, render_csv, render_html, render_trace, render_folded,
    render_pprof;

struct report_format {
    render_fn *render; /* NULL if a report has no such format */
    bool needs_timeline, shows_roofs, shows_only_stacks, is_binary;
};

extern const struct report_format report_formats[FORMATS];

#endif
