#include "render/formats.h"

const char *const format_names[FORMATS] = { "table", "json", "csv", "html", "trace", "prometheus" };

const struct report_format report_formats[FORMATS] = {
    [FORMAT_TABLE] = { .render = render_table, .shows_roofs = true },
    [FORMAT_JSON] = { .render = render_json, .shows_roofs = true },
    [FORMAT_CSV] = { .render = render_csv },
    [FORMAT_HTML] = { .render = render_html, .needs_timeline = true, .shows_roofs = true },
    [FORMAT_TRACE] = { .render = render_trace, .needs_timeline = true },
};
