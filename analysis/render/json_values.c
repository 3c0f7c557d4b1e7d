#include "render/json_values.h"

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

json_t *json_with_row(json_t *object, const struct row *row)
{
    const struct tally *tally = &row->tally;
    json_object_set_new(object, "wall_s", json_figure(row->wall_s));
    json_object_set_new(object, "cpu_s", json_figure(row_cpu_s(row)));
    json_object_set_new(object, "ghz", json_figure(tally_ghz(tally)));
    json_object_set_new(object, "ghz_source", json_name(tally_ghz_source_name(tally)));
    json_object_set_new(object, "unhalted", json_figure(tally_unhalted(tally)));
    json_object_set_new(object, "ipc", json_figure(tally_ipc(tally)));
    json_object_set_new(object, "flops", json_count(tally_flops(tally)));
    json_object_set_new(object, "mflops", json_figure(row_mflops(row)));
    json_object_set_new(object, "flops_source", json_name(tally_flops_source_name(tally)));
    json_object_set_new(object, "samples", json_count(tally->samples));
    return object;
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

void json_print(json_t *value, FILE *out)
{
    json_dumpf(must_exist(value), out, JSON_INDENT(1) | JSON_REAL_PRECISION(FIGURE_DIGITS));
    fputc('\n', out);
    json_decref(value);
}
