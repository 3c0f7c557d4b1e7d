#include "render/html/timeline.h"

#include "render/html/page.h"
#include "render/json_values.h"
#include "render/summary.h"
#include "util/strings.h"

#include <math.h>

/* The tracks make up most of a large page, so each value takes only two characters. They are its
 * level in base 64, from FIRST_DIGIT on. Level 0 is n/a, 1 is zero, and TOP_LEVEL the track's top.
 * page/charts/series.js reads them. */
enum { FIRST_DIGIT = '?', BASE = 64, TOP_LEVEL = BASE * BASE - 1 };

static const struct plotted {
    const char *key, *top_key;
    track_figure_fn *figure;
} measures[] = {
    { "ghz", "top_ghz", track_ghz },
    { "mflops", "top_mflops", track_mflops },
    { "cpus", "top_cpus", track_busy_cpus },
};

static double counted_s(const struct track_bin *bin, double length_s)
{
    (void)length_s;
    return bin->counted_s;
}

static double missed_s(const struct track_bin *bin, double length_s)
{
    (void)length_s;
    return bin->missed_s;
}

static json_t *json_of_run_figure(const struct tracks *tracks, track_figure_fn *figure)
{
    json_t *values = json_array();
    for (size_t i = 0; i < tracks->steps; i++)
        json_array_append_new(values,
                              page_figure(track_figure(tracks, tracks->list.at, i, figure)));
    return values;
}

static json_t *json_of_steps(const struct tracks *tracks, const double *figures)
{
    json_t *values = json_array();
    for (size_t i = 0; i < tracks->steps; i++)
        json_array_append_new(values, page_figure(figures[i]));
    return values;
}

static json_t *json_of_phases(const struct report *report)
{
    json_t *phases = json_array();
    size_t number = 0;
    list_each (phase, report->phases)
        json_array_append_new(
            phases, json_pack("{ss so so so}", "kind", phase_kind_names[phase->kind], "number",
                              phase->kind == PHASE_COMPUTE ? json_integer((json_int_t)++number)
                                                           : json_null(),
                              "start_s", json_figure(phase->window.start_s), "end_s",
                              json_figure(phase->window.end_s)));
    return phases;
}

json_t *page_timeline(const struct report *report)
{
    const struct tracks *tracks = &report->tracks;
    json_t *timeline = json_pack(
        "{so so sI so so so so so so}", "start_s", json_figure(tracks->window.start_s), "end_s",
        json_figure(tracks->window.end_s), "busy_threads",
        (json_int_t)tracks->list.at->busy_threads, "flops_bound",
        json_name(tally_flops_bound_name(&report->total.tally)), "phases", json_of_phases(report),
        "lowest_ghz", json_of_steps(tracks, tracks->lowest_ghz), "highest_ghz",
        json_of_steps(tracks, tracks->highest_ghz), "counted_s",
        json_of_run_figure(tracks, counted_s), "missed_s", json_of_run_figure(tracks, missed_s));
    json_object_set_new(timeline, "tolerated_gap", json_real(TOLERATED_GAP));
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        json_object_set_new(timeline, measures[i].key,
                            json_of_run_figure(tracks, measures[i].figure));
    return timeline;
}

json_t *page_elapsed(const struct report *report)
{
    double width_s = report->total.wall_s / REPORT_BINS;
    json_t *parts = json_object(), *rates[DIRECTIONS] = { json_array(), json_array() };
    json_t *resident = json_array();
    for (enum time_part part = 0; part < TIME_PARTS; part++) {
        json_t *shares = json_array();
        for (size_t i = 0; i < REPORT_BINS; i++)
            json_array_append_new(
                shares, page_figure(round(1e3 * report->elapsed.bin_s[i][part] / width_s) / 1e3));
        json_object_set_new(parts, time_part_names[part], shares);
    }
    for (size_t i = 0; i < REPORT_BINS; i++) {
        for (enum direction direction = 0; direction < DIRECTIONS; direction++)
            json_array_append_new(rates[direction],
                                  page_figure(tally_bytes(&report->bins[i], direction) / width_s));
        json_array_append_new(
            resident, page_figure(report->resident_bytes[i] > 0 ? report->resident_bytes[i] : NAN));
    }
    return json_pack("{so so so so so}", "summary", json_text(summary_of_elapsed(report, true)),
                     "parts", parts, "read", rates[READ], "written", rates[WRITTEN], "resident",
                     resident);
}

static void add_levels(json_t *row, const struct tracks *tracks, const struct track *track,
                       const struct plotted *measure)
{
    char *digits = allocate(2 * track->bin_count + 1, 1);
    double top = 0;
    for (size_t i = 0; i < track->bin_count; i++)
        top = fmax(top, track_figure(tracks, track, i, measure->figure));
    for (size_t i = 0; i < track->bin_count; i++) {
        double value = track_figure(tracks, track, i, measure->figure);
        long level = isnan(value) ? 0 : 1 + lround(fmax(ratio(value, top), 0) * (TOP_LEVEL - 1));
        digits[2 * i] = (char)(FIRST_DIGIT + level / BASE);
        digits[2 * i + 1] = (char)(FIRST_DIGIT + level % BASE);
    }
    json_object_set_new(row, measure->key, json_text(digits));
    json_object_set_new(row, measure->top_key, json_figure(top));
}

static json_t *name_of(const struct report *report, const struct track *track,
                       struct labels *labels)
{
    const struct process_report *process = report_process_of(report, track->thread);
    if (track->kind == TRACK_OF_THREAD)
        return labels_index_of(labels, track->thread);
    if (track->kind == TRACK_OF_HOST)
        return json_string(process->host);
    return json_text(process->rank >= 0 ? string_format("rank %d", process->rank)
                                        : string_format("%s %u", process->program, process->pid));
}

/* In the page the run's track is not a row, so a parent of -1 stands for it. */
json_t *page_tracks(const struct report *report, struct labels *labels)
{
    const struct tracks *tracks = &report->tracks;
    json_t *rows = json_array();
    for (size_t index = 1; index < tracks->list.count; index++) {
        const struct track *track = &tracks->list.at[index];
        json_t *row = json_pack(
            "{so si sI sI sI sI sb}", "name", name_of(report, track, labels), "kind", track->kind,
            "parent", (json_int_t)track->parent - 1, "busy_threads",
            (json_int_t)track->busy_threads, "first_step", (json_int_t)track->first_step,
            "steps_a_bin", (json_int_t)track->steps_a_bin, "is_partial", track_is_partial(track));
        for (size_t i = 0; i < COUNT_OF(measures); i++)
            add_levels(row, tracks, track, &measures[i]);
        json_array_append_new(rows, row);
    }
    return page_rows(rows, tracks->list.count - 1);
}
