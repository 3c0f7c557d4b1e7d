#include "render/formats.h"

const struct format formats[] = {
    { .name = "table", .render = render_table },
    { .name = "json", .render = render_json },
    { .name = "csv", .render = render_csv },
    { .name = "html", .render = render_html, .needs_timeline = true },
    { .name = "trace", .render = render_trace, .needs_timeline = true },
    { .name = NULL },
};
