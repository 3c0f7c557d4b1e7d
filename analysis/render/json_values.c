#include "render/json_values.h"

#include "model/measures.h"
#include "util/strings.h"

#include <math.h>
#include <stdlib.h>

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

json_t *json_text(char *text)
{
    json_t *string = json_name(text);
    free(text);
    return string;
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

json_t *json_of_causes(cause_list causes)
{
    json_t *array = json_array();
    list_each (cause, causes)
        json_array_append_new(array,
                              json_pack("{ss ss? ss? so so so ss}", "cause", cause->word,
                                        "function", cause->function, "file", cause->file, "line",
                                        json_known(cause->file ? cause->line : -1), "share",
                                        json_figure(cause->share), "saving",
                                        json_figure(cause->saving), "message", cause->message));
    return array;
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
