#include "render/json_values.h"

#include "model/measures.h"
#include "render/figures.h"
#include "util/strings.h"

#include <math.h>

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_count(double value)
{
    return fabs(value) < 0x1p62 ? json_integer(llround(value)) : json_figure(value);
}

json_t *json_known(int value)
{
    return value < 0 ? json_null() : json_integer(value);
}

json_t *json_name(const char *name)
{
    return name && *name ? json_string(name) : json_null();
}

static json_t *json_of_figure(const struct figure *figure, const struct row *row)
{
    double number = figure_number(figure, row);
    switch (figure->unit) {
    case UNIT_TEXT:
        return json_name(figure_text(figure, row));
    case UNIT_COUNT:
        return json_count(number);
    case UNIT_BITS:
        return number > 0 ? json_count(number) : json_null();
    default:
        return json_figure(number);
    }
}

json_t *json_with_figures(json_t *object, const struct row *row, unsigned places)
{
    figures_each (figure, places)
        json_object_set_new_nocheck(object, figure->key, json_of_figure(figure, row));
    return object;
}

json_t *json_with_row(json_t *object, const struct row *row)
{
    return json_with_figures(object, row, IN_JSON);
}

json_t *json_with_row_and_code(json_t *object, const struct row *row)
{
    return json_with_figures(object, row, IN_JSON | IN_JSON_WITH_CODE);
}

json_t *json_with_waits(json_t *object, const struct row *row)
{
    return json_with_figures(object, row, IN_JSON_OF_THREADS);
}

static json_t *json_of_precisions(const struct code_row *row)
{
    if (isnan(code_flops_in_precision(row, PRECISION_DOUBLE)))
        return json_null();
    json_t *object = json_object();
    for (enum precision precision = 0; precision < PRECISIONS; precision++)
        json_object_set_new(object, precision_names[precision],
                            json_count(code_flops_in_precision(row, precision)));
    return object;
}

json_t *json_with_code_row(json_t *object, const struct code_row *row)
{
    json_t *by_width =
        isnan(code_flops_at_width(row, WORK_SCALAR_FLOPS)) ? json_null() : json_object();
    for (const struct code_figure *figure = code_figures; figure->key; figure++)
        json_object_set_new(object, figure->key,
                            (figure->decimals ? json_figure : json_count)(figure->of(row)));
    for (int width = 0; json_is_object(by_width) && width < FLOP_WIDTHS; width++)
        json_object_set_new(by_width, flop_width_names[width],
                            json_count(code_flops_at_width(row, (enum work_measure)width)));
    json_object_set_new(object, "flops_by_width", by_width);
    json_object_set_new(object, "flops_by_precision", json_of_precisions(row));
    json_object_set_new(object, "flops_source", json_name(tally_flops_source_name(&row->tally)));
    json_object_set_new(object, "flops_bound", json_name(tally_flops_bound_name(&row->tally)));
    json_object_set_new(object, "bytes_bound", json_name(code_bytes_bound(row) ? "lower" : NULL));
    return object;
}

json_t *json_with_roofs(json_t *object, const struct roofs *roofs)
{
    for (enum roof roof = 0; roof < ROOFS; roof++) {
        const char *unit = roof_unit_key(roof);
        if (!json_object_get(object, unit))
            json_object_set_new(object, unit, json_object());
        json_object_set_new(json_object_get(object, unit), roof_keys[roof],
                            json_figure(roofs->rates[roof]));
    }
    return object;
}

static json_t *json_of_ceiling(const struct hot_function *function)
{
    const struct ceiling *ceiling = &function->ceiling;
    if (ceiling->mflops <= 0)
        return json_null();
    return json_pack("{ss so so}", "name", roof_keys[ceiling->roof], "mflops",
                     json_figure(ceiling->mflops), "share",
                     json_figure(code_mflops(&function->row) / ceiling->mflops));
}

json_t *json_of_function(const struct hot_function *function)
{
    json_t *object = json_with_code_row(json_pack("{ss ss ss ss? so so}", "name", function->name,
                                                  "display_name", function->display_name, "module",
                                                  function->module, "file", function->file, "line",
                                                  json_known(function->file ? function->line : -1),
                                                  "share", json_figure(function->share)),
                                        &function->row);
    const char *precision = precision_names[code_precision(&function->row)];
    json_object_set_new(object, "precision",
                        json_name(isnan(code_flops(&function->row)) ? NULL : precision));
    json_object_set_new(object, "bound", json_name(code_bound_names[function->bound]));
    json_object_set_new(object, "roof", json_of_ceiling(function));
    return object;
}

json_t *json_of_repeats(const struct report *report)
{
    struct spread wall = measures_spread(report, MEASURE_WALL);
    if (report->runs.count < 2)
        return json_null();
    json_t *runs = json_array();
    list_each (run, report->runs)
        json_array_append_new(runs, json_pack("{ss so so}", "run", run->run, "wall_s",
                                              json_figure(run->amounts[MEASURE_WALL]), "cpu_s",
                                              json_figure(run->amounts[MEASURE_CPU])));
    return json_pack("{so so so so}", "median_s", json_figure(wall.median), "min_s",
                     json_figure(wall.min), "max_s", json_figure(wall.max), "runs", runs);
}

json_t *json_of_findings(finding_list findings)
{
    static const char *const levels[] = { "verdict", "warning", "note" };
    json_t *array = json_array();
    list_each (finding, findings)
        json_array_append_new(array,
                              json_pack("{ss ss ss}", "code", finding->code, "level",
                                        levels[finding->level], "message", finding->message));
    return array;
}

struct writer {
    FILE *out;
    bool is_in_script;
};

static void write_escape(unsigned code_point, FILE *out)
{
    if (code_point > 0xffff)
        fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((code_point - 0x10000) >> 10),
                0xdc00 + (code_point & 0x3ff));
    else
        fprintf(out, "\\u%04x", code_point);
}

/* Jansson has escaped the controls below the space, and never splits a character between calls. */
static int write_piece(const char *json, size_t bytes, void *argument)
{
    const struct writer *writer = argument;
    size_t written = 0;
    for (size_t at = 0; at < bytes; at++) {
        unsigned code_point = (unsigned char)json[at];
        size_t length = code_point >= 0x7f ? string_control_at(json + at, &code_point)
                                           : code_point == '<' && writer->is_in_script;
        if (!length)
            continue;
        fwrite(json + written, 1, at - written, writer->out);
        write_escape(code_point, writer->out);
        written = at + length;
    }
    fwrite(json + written, 1, bytes - written, writer->out);
    return 0;
}

void json_write(const json_t *value, size_t flags, FILE *out)
{
    json_dump_callback(value, write_piece, &(struct writer){ out, false }, flags);
}

void json_write_in_script(const json_t *value, size_t flags, FILE *out)
{
    json_dump_callback(value, write_piece, &(struct writer){ out, true }, flags);
}

void json_print(json_t *value, FILE *out)
{
    json_write(must_exist(value), JSON_INDENT(1) | JSON_REAL_PRECISION(FIGURE_DIGITS), out);
    fputc('\n', out);
    json_decref(value);
}
