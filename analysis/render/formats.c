#include "render/formats.h"

const char *const format_names[FORMATS] = { "table", "json",       "csv",    "html",
                                            "trace", "prometheus", "folded", "pprof" };

const struct report_format report_formats[FORMATS] = {
    [FORMAT_TABLE] = { .render = render_table, .shows_roofs = true },
    [FORMAT_JSON] = { .render = render_json, .shows_roofs = true },
    [FORMAT_CSV] = { .render = render_csv },
    [FORMAT_HTML] = { .render = render_html, .needs_timeline = true, .shows_roofs = true },
    [FORMAT_TRACE] = { .render = render_trace, .needs_timeline = true },
    [FORMAT_FOLDED] = { .render = render_folded, .shows_only_stacks = true },
    [FORMAT_PPROF] = { .render = render_pprof, .shows_only_stacks = true, .is_binary = true },
};
