/* One page that needs nothing else: the files under page/ around the report as JSON.
 * Users' text reaches the page only inside that JSON. page/data.d.ts gives its shape. */
#include "render/json.h"
#include "render/page.h"
#include "render/renderers.h"
#include "render/summary.h"
#include "render/timeline.h"

#include <math.h>
#include <string.h>

/* A thousand phases of a thousand threads each would make a page that no browser opens. */
enum { MAX_SPAN_THREAD_ROWS = 20000, MIN_THREADS_A_SPAN = 3 };
enum { DATA_DIGITS = 9, SERIES_DIGITS = 4 };

static json_t *json_taking(char *text)
{
    json_t *string = json_string(text);
    free(text);
    return string;
}

/* The series are most of the page, and their further digits are noise. */
static double shortened(double value)
{
    if (!isnormal(value))
        return value;
    double scale = pow(10, fmax(0, SERIES_DIGITS - 1 - floor(log10(fabs(value)))));
    return round(value * scale) / scale;
}

static json_t *json_of_bins(const struct report *report, const struct tally *bins,
                            bin_figure_fn *figure)
{
    json_t *values = json_array();
    for (size_t i = 0; i < TRACK_BINS; i++)
        json_array_append_new(values, json_figure(shortened(figure(report, &bins[i]))));
    return values;
}

static json_t *json_of_series(const struct report *report, const struct tally *bins)
{
    return json_pack("{so so so}", "ghz", json_of_bins(report, bins, timeline_ghz), "mflops",
                     json_of_bins(report, bins, timeline_mflops), "cpus",
                     json_of_bins(report, bins, timeline_busy_cpus));
}

static json_t *json_of_tracks(const struct report *report)
{
    json_t *tracks = json_array();
    list_each (track, report->tracks)
        json_array_append_new(tracks, json_pack("{sI so}", "thread", (json_int_t)track->thread,
                                                "series", json_of_series(report, track->bins)));
    return tracks;
}

static int lowest_clock_first(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    double a_ghz = fmin(tally_ghz(&a->row.tally), INFINITY);
    double b_ghz = fmin(tally_ghz(&b->row.tally), INFINITY);
    return a_ghz == b_ghz ? ORDER(a->thread, b->thread) : ORDER(a_ghz, b_ghz);
}

/* A phase or a region, with the slowest of its threads that fit. */
static json_t *json_of_span(const struct report *report, const struct render_options *options,
                            const char *name, const struct row *row, thread_rows threads)
{
    size_t room =
        MIN_THREADS_A_SPAN + MAX_SPAN_THREAD_ROWS / (report->phases.count + report->regions.count);
    thread_rows workers = { 0 };
    list_each (thread, threads)
        if (options->everything || report->threads.at[thread->thread].is_busy)
            *list_add(&workers) = *thread;
    list_sort(&workers, lowest_clock_first);

    json_t *listed = json_array();
    for (size_t i = 0; i < workers.count && (i < room || options->everything); i++)
        json_array_append_new(
            listed, json_with_row(json_pack("{sI}", "thread", (json_int_t)workers.at[i].thread),
                                  &workers.at[i].row));
    free(workers.at);
    return json_with_row(json_pack("{ss sI so}", "name", name, "thread_count",
                                   (json_int_t)workers.count, "threads", listed),
                         row);
}

static json_t *json_of_tables(const struct report *report, const struct render_options *options)
{
    struct report without_spans = *report;
    without_spans.phases.count = without_spans.regions.count = 0;
    json_t *tables = json_of_report(&without_spans);

    list_each (phase, report->phases) {
        json_t *span = json_of_span(report, options, phase_kind_names[phase->kind], &phase->row,
                                    phase->threads);
        json_object_set_new(span, "start_s", json_figure(phase->window.start_s));
        json_object_set_new(span, "end_s", json_figure(phase->window.end_s));
        json_array_append_new(json_object_get(tables, "phases"), span);
    }
    list_each (region, report->regions) {
        json_t *span = json_of_span(report, options, region->name, &region->row, region->threads);
        json_object_set_new(span, "calls", json_count(region->calls));
        json_array_append_new(json_object_get(tables, "regions"), span);
    }
    return tables;
}

static json_t *json_of_page(const struct report *report, const struct render_options *options)
{
    json_t *labels = json_array();
    for (size_t i = 0; i < report->threads.count; i++)
        json_array_append_new(labels, json_taking(timeline_thread_label(report, i)));
    return json_pack("{so so so sb so so so so}", "run", json_taking(summary_of_run(report)),
                     "answer", json_taking(summary_of_answer(report)), "sources",
                     json_taking(summary_of_sources(report)), "everything", options->everything,
                     "labels", labels, "series", json_of_series(report, report->bins), "tracks",
                     json_of_tracks(report), "report", json_of_tables(report, options));
}

/* Inside a script element, only "<" can start anything that HTML acts on. */
static int write_inert(const char *json, size_t bytes, void *out)
{
    for (size_t i = 0; i < bytes; i++)
        if (json[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(json[i], out);
    return 0;
}

/* Returns what follows the marker. */
static const char *write_up_to(const char *markup, const char *marker, FILE *out)
{
    const char *place = strstr(markup, marker);
    fwrite(markup, 1, (size_t)(place - markup), out);
    return place + strlen(marker);
}

void render_html(const struct report *report, const struct render_options *options, FILE *out)
{
    json_t *data = must_exist(json_of_page(report, options));
    const char *rest = write_up_to(page_markup, "@STYLE@", out);
    fputs(page_style, out);
    rest = write_up_to(rest, "@DATA@", out);
    json_dump_callback(data, write_inert, out, JSON_COMPACT | JSON_REAL_PRECISION(DATA_DIGITS));
    rest = write_up_to(rest, "@SCRIPT@", out);
    fputs(page_script, out);
    fputs(rest, out);
    json_decref(data);
}
