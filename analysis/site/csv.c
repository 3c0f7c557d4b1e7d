/* A line for each job. A figure that was not measured is an empty cell, and not_measured says why.
 */
#include "render/csv_cells.h"
#include "site/columns.h"
#include "site/renderers.h"
#include "util/strings.h"

#include <stdlib.h>

/* It releases the list. */
static void put_list(json_t *list, FILE *out)
{
    char *text = NULL;
    const char *key;
    json_t *value;
    for (size_t i = 0; i < json_array_size(list); i++)
        string_append(&text, "%s%s", i ? " " : "", json_string_value(json_array_get(list, i)));
    json_object_foreach(list, key, value)
    {
        string_append(&text, "%s%s: %s.", text ? " " : "", key, json_string_value(value));
    }
    csv_put_text(text, out);
    free(text);
    json_decref(list);
}

static void put_job(const struct job *job, FILE *out)
{
    fputs(job->is_batch_job ? "job" : "run", out);
    for (const struct job_column *column = job_columns; column->key; column++) {
        if (column->is_only_in_json)
            continue;
        if (column->number)
            csv_put_number(column->number(job), column->decimals, out);
        else if (column->text)
            csv_put_text(column->text(job), out);
        else
            put_list(column->list(job), out);
    }
    fputc('\n', out);
}

void render_site_csv(const struct site *site, const struct render_options *options, FILE *out)
{
    (void)options;
    fputs("scope", out);
    for (const struct job_column *column = job_columns; column->key; column++)
        if (!column->is_only_in_json)
            csv_put_text(column->key, out);
    fputc('\n', out);
    list_each (job, site->jobs)
        put_job(job, out);
}
