#include "render/formats.h"

const struct format formats[] = {
    { "table", render_table, false },
    { "json", render_json, false },
    { "csv", render_csv, false },
    { NULL, NULL, false },
};
