#include "render/figures.h"
#include "render/json_values.h"
#include "site/columns.h"
#include "site/renderers.h"

enum { SCHEMA = 1 };

static json_t *json_of_cell(const struct job_column *column, const struct job *job)
{
    if (column->list)
        return column->list(job);
    if (column->text)
        return json_pack("s?", column->text(job));
    if (column->is_flag)
        return json_boolean(column->number(job) > 0);
    return (column->decimals ? json_figure : json_count)(column->number(job));
}

/* Its columns, and then the other figures that every row has. */
static json_t *json_of_job(const struct job *job)
{
    json_t *object = json_object(), *row = json_with_row(json_object(), &job->row);
    for (const struct job_column *column = job_columns; column->key; column++)
        json_object_set_new(object, column->key, json_of_cell(column, job));
    json_object_update_missing_new(object, row);
    return object;
}

static json_t *json_of_host(const struct site_host *host)
{
    return json_pack("{ss sI so so ss?}", "host", host->name, "jobs", (json_int_t)host->jobs,
                     "cpu_s", json_figure(host->tally.cpu_s), "ghz",
                     json_figure(tally_ghz(&host->tally)), "ghz_source",
                     tally_ghz_source_name(&host->tally));
}

/* An item has a line of its own, and is released before the next is made. */
static void put_item(size_t index, json_t *value, FILE *out)
{
    fputs(index ? ",\n  " : "\n  ", out);
    json_write(must_exist(value), JSON_REAL_PRECISION(FIGURE_DIGITS), out);
    json_decref(value);
}

void render_site_json(const struct site *site, const struct render_options *options, FILE *out)
{
    json_t *findings = json_of_findings(site->findings);
    (void)options;
    fprintf(out, "{\n \"schema\": %d,\n \"jobs\": [", SCHEMA);
    for (size_t i = 0; i < site->jobs.count; i++)
        put_item(i, json_of_job(&site->jobs.at[i]), out);
    fputs("\n ],\n \"hosts\": [", out);
    for (size_t i = 0; i < site->hosts.count; i++)
        put_item(i, json_of_host(site->hosts.at[i]), out);
    fprintf(out, "\n ],\n \"unusable_files\": %zu,\n \"findings\": [", site->unusable_files);
    for (size_t i = 0; i < json_array_size(findings); i++)
        put_item(i, json_incref(json_array_get(findings, i)), out);
    fputs("\n ]\n}\n", out);
    json_decref(findings);
}
