/* The page of one run. */
#include "render/figures.h"
#include "render/html/facts.h"
#include "render/html/flames.h"
#include "render/html/listings.h"
#include "render/html/page.h"
#include "render/html/tables.h"
#include "render/html/timeline.h"
#include "render/json.h"
#include "render/json_values.h"
#include "render/summary.h"
#include "util/strings.h"

enum { LABEL_COLUMNS = 32 };

/* The page has its own, shorter form of the lists that grow with the job. */
static json_t *json_without_lists(const struct report *report)
{
    struct report *rest = allocate(1, sizeof *rest);
    *rest = *report;
    rest->processes.count = rest->groups.count = rest->phases.count = 0;
    rest->regions.count = rest->parallel_regions.count = 0;
    json_t *outline = json_of_outline(rest);
    json_object_del(outline, "timeline");
    free(rest);
    return outline;
}

/* A figure that may be no whole count has a member KEY_bound beside it. */
static void add_cells(json_t *object, struct subject subject)
{
    figures_each (figure, code_figures, IN_PAGE_TABLES)
        if (figure->bound && figure_applies(figure, &subject)) {
            char *key = string_format("%s_bound", figure->key);
            json_object_set_new(object, key, json_name(flops_bound_names[figure->bound(&subject)]));
            free(key);
        }
    json_with_figures(object, subject, IN_PAGE_TABLES);
}

static void add_function_cells(json_t *object, const struct hot_function *function)
{
    json_t *label = json_text(report_function_label(function, LABEL_COLUMNS));
    if (!function->has_symbol)
        json_object_set(object, "display_name", label);
    json_object_set_new(object, "label", label);
    add_cells(object, subject_of_function(function));
}

static void add_loop_cells(json_t *object, const struct hot_loop *loop)
{
    json_object_update_new(object,
                           json_pack("{so so so}", "display_name", json_text(loop_label(loop)),
                                     "label", json_text(loop_place(loop)), "parts_text",
                                     json_text(loop_parts_text(loop))));
    add_cells(object, subject_of_loop(loop));
}

/* The report, with what the terminal's tables of code have and JSON lacks. */
static json_t *json_of_report(const struct report *report)
{
    json_t *outline = json_without_lists(report);
    for (size_t i = 0; i < report->functions.count; i++)
        add_function_cells(json_array_get(json_object_get(outline, "functions"), i),
                           &report->functions.at[i]);
    for (size_t i = 0; i < report->loops.count; i++)
        add_loop_cells(json_array_get(json_object_get(outline, "loops"), i), &report->loops.at[i]);
    for (size_t i = 0; i < report->libraries.count; i++)
        add_cells(json_array_get(json_object_get(outline, "libraries"), i),
                  subject_of_library(&report->libraries.at[i]));
    json_t *times = json_object_get(outline, "library_times");
    for (size_t i = 0; i < json_array_size(times); i++) {
        const struct library_time *time = &report->stacks.library_times.at[i];
        json_object_update_new(json_array_get(times, i),
                               json_pack("{ss so}", "caller",
                                         stacks_caller_label(&report->stacks, time), "doing",
                                         json_text(stacks_activity_words(time))));
    }
    return outline;
}

void render_html(const struct report *report, const struct render_options *options, FILE *out)
{
    struct labels labels = labels_begin(report);
    json_t *data =
        json_pack("{so ss so so so so sb so so}", "columns", page_columns(), "command",
                  summary_main_process(report)->command, "extent",
                  json_text(summary_of_extent(report, SIZE_MAX)), "answer",
                  json_text(summary_of_answer(report)), "mpi", json_text(summary_of_mpi(report)),
                  "sources", json_text(summary_of_sources(report)), "loses_cycles",
                  tally_loses_cycles(&report->efficiency.row.tally), "facts", page_facts(report),
                  "report", json_of_report(report));
    json_object_set_new(data, "advice", json_name(report->advice));
    json_object_set_new(data, "repeats", json_text(summary_of_repeats(report)));
    json_object_set_new(data, "scope", json_string(report_scope(report)));
    json_object_set_new(data, "timeline", page_timeline(report));
    json_object_set_new(data, "elapsed", page_elapsed(report));
    json_object_set_new(data, "tracks", page_tracks(report, &labels));
    json_object_set_new(data, "tables", page_tables(report, options, &labels));
    json_object_set_new(data, "flames", page_flames(report));
    json_object_set_new(data, "listings", page_listings(report, options));
    json_object_set_new(data, "labels", labels_end(&labels));
    page_write("run", data, options, out);
}
