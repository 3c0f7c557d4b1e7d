#include "render/html/page.h"

#include "render/html/embedded.h"
#include "render/json_values.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

enum { DATA_DIGITS = 9, FIGURE_PLACES = 5 };

json_t *page_figure(double value)
{
    if (!isnormal(value))
        return json_count(value);
    double scale = pow(10, fmax(1, FIGURE_PLACES - 1 - floor(log10(fabs(value)))));
    return json_figure(round(value * scale) / scale);
}

static json_t *column_of(const json_t *rows, const char *key)
{
    json_t *column = json_array();
    bool is_constant = true;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *cell = json_object_get(json_array_get(rows, i), key);
        cell = json_is_real(cell) ? page_figure(json_real_value(cell)) : json_incref(cell);
        json_array_append_new(column, cell);
        is_constant &= json_equal(cell, json_array_get(column, 0));
    }
    json_t *packed = json_incref(is_constant ? json_array_get(column, 0) : column);
    json_decref(column);
    return packed;
}

json_t *page_rows(json_t *rows, size_t count)
{
    json_t *columns = json_object(), *first = json_array_get(rows, 0), *cell;
    json_int_t length = (json_int_t)json_array_size(rows);
    const char *key;
    json_object_foreach(first, key, cell)
    {
        json_object_set_new(columns, key, column_of(rows, key));
    }
    json_decref(rows);
    return json_pack("{sI sI so}", "count", (json_int_t)count, "length", length, "columns",
                     columns);
}

/* A control character would be invisible, or would turn the figures beside it around. */
static void make_printable(json_t *value) /* NOLINT(misc-no-recursion): the data is shallow */
{
    json_t *member;
    const char *key;
    if (json_is_string(value)) {
        char *text = string_printable(json_string_value(value), "\n\t");
        json_string_set(value, text);
        free(text);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        make_printable(json_array_get(value, i));
    json_object_foreach(value, key, member)
    {
        make_printable(member);
    }
}

/* Returns what follows the marker. */
static const char *write_up_to(const char *markup, const char *marker, FILE *out)
{
    const char *place = strstr(markup, marker);
    fwrite(markup, 1, (size_t)(place - markup), out);
    return place + strlen(marker);
}

void page_write(const char *kind, json_t *data, const struct render_options *options, FILE *out)
{
    json_object_update_new(must_exist(data),
                           json_pack("{ss ss sb}", "kind", kind, "version", TACHO_VERSION,
                                     "everything", options->everything));
    make_printable(data);
    const char *rest = write_up_to(page_markup, "@STYLE@", out);
    fputs(page_style, out);
    rest = write_up_to(rest, "@DATA@", out);
    json_write_in_script(data, JSON_COMPACT | JSON_REAL_PRECISION(DATA_DIGITS), out);
    rest = write_up_to(rest, "@SCRIPT@", out);
    fputs(page_script, out);
    fputs(rest, out);
    json_decref(data);
}
