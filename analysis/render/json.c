#include "render/json.h"

#include "model/waits.h"
#include "render/figures.h"
#include "render/formats.h"
#include "render/json_elapsed.h"

#include <math.h>
#include <string.h>

enum { SCHEMA = 1 };

static json_t *json_with_row_and_code(json_t *object, const struct row *row)
{
    return json_with_figures(object, (struct subject){ .row = row }, IN_JSON | IN_JSON_WITH_CODE);
}

static json_t *json_with_waits(json_t *object, const struct row *row)
{
    return json_with_figures(object, (struct subject){ .row = row },
                             IN_JSON_OF_THREADS | IN_JSON_OF_PROCESSES);
}

static json_t *json_of_thread(const struct thread_report *thread)
{
    json_t *object = json_pack("{sI ss}", "tid", (json_int_t)thread->tid, "name", thread->name);
    return json_with_figures(json_with_row_and_code(object, &thread->row),
                             subject_of_thread(thread), IN_JSON_OF_THREADS);
}

static json_t *json_of_function(const struct hot_function *function)
{
    json_t *object =
        json_pack("{ss ss ss ss? so}", "name", function->name, "display_name",
                  function->display_name, "module", function->module, "file", function->file,
                  "line", json_known(function->file ? function->line : -1));
    json_object_set_new(object, "id", json_integer(function->id));
    return json_with_figures(object, subject_of_function(function), IN_JSON);
}

static json_t *json_of_loops(const struct report *report)
{
    json_t *loops = json_array();
    list_each (loop, report->loops) {
        bool has_lines = loop->first.file;
        json_t *object = json_pack(
            "{ss ss sI ss sI ss? so so sI so si}", "function", loop->function, "in_function",
            loop->host, "function_id", (json_int_t)loop->function_id, "module", loop->module,
            "address", (json_int_t)loop->parts.at->address, "file", loop->first.file, "line",
            json_known(has_lines ? loop->first.line : -1), "last_line",
            json_known(has_lines ? loop->last_line : -1), "id", (json_int_t)loop->id, "parent",
            json_known(loop->parent_id ? (int)loop->parent_id : -1), "depth", (int)loop->depth);
        json_array_append_new(loops, json_with_figures(object, subject_of_loop(loop), IN_JSON));
    }
    return loops;
}

static json_t *json_of_process(const struct process_report *process)
{
    json_t *object = json_pack(
        "{ss sI sI so ss ss sb so so so}", "host", process->host, "pid", (json_int_t)process->pid,
        "parent_pid", (json_int_t)process->parent_pid, "rank", json_known(process->rank), "command",
        process->command, "run", process->run, "complete", process->complete, "nominal_ghz",
        json_figure(process->nominal_ghz), "cpu_model", json_name(process->cpu_model), "start_s",
        json_figure(process->life.start_s));
    json_object_update_new(
        object, json_pack("{ss? ss? so so so so}", "job", process->job, "user", process->user,
                          "exit_status", json_known(process->exit_status), "allowed_cpus",
                          json_count(process->cpus.allowed ? (double)process->cpus.allowed : NAN),
                          "max_rss_bytes", json_count(process->max_rss_bytes), "start_unix_s",
                          json_count(floor(process->start_unix_s))));
    json_object_set_new(object, "kernel_release", json_name(process->kernel_release));
    json_object_set_new(object, "max_swapped_bytes", json_count(process->most_swapped_bytes));
    return json_with_waits(json_with_row(object, &process->row), &process->row);
}

/* Returns the thread at `index` in the process, region or phase at `owner`, or NULL past the last.
 */
typedef json_t *thread_of_fn(const struct report *report, size_t owner, size_t index);

static json_t *thread_of_process(const struct report *report, size_t owner, size_t index)
{
    const struct process_report *process = &report->processes.at[owner];
    return index < process->thread_count
               ? json_of_thread(&report->threads.at[process->first_thread + index])
               : NULL;
}

static json_t *json_of_member(const struct report *report, size_t thread)
{
    const struct process_report *process = report_process_of(report, thread);
    return json_pack("{ss sI sI}", "host", process->host, "pid", (json_int_t)process->pid, "tid",
                     (json_int_t)report->threads.at[thread].tid);
}

static json_t *thread_of_region(const struct report *report, size_t owner, size_t index)
{
    thread_rows rows = report->regions.at[owner].threads;
    if (index >= rows.count)
        return NULL;
    json_t *object =
        json_with_row(json_of_member(report, rows.at[index].thread), &rows.at[index].row);
    json_object_set_new(object, "inside_s", json_figure(rows.at[index].inside_s));
    return object;
}

static json_t *thread_of_phase(const struct report *report, size_t owner, size_t index)
{
    const struct phase_report *phase = &report->phases.at[owner];
    if (index >= phase->members.count)
        return NULL;
    struct thread_row row = report_phase_thread(report, phase, index);
    return json_with_row_and_code(json_of_member(report, row.thread), &row.row);
}

static json_t *thread_of_parallel_region(const struct report *report, size_t owner, size_t index)
{
    const struct parallel_region *region = &report->parallel_regions.at[owner];
    if (index >= region->members.count)
        return NULL;
    const struct team_member *member = &region->members.at[index];
    json_t *object = json_of_member(report, member->thread);
    json_object_set_new(object, "working_s", json_figure(member->working_s));
    json_object_set_new(object, "waiting_s", json_figure(member->waiting_s));
    return object;
}

/* Returns the function that lists the threads under a member of the report, or NULL if it has none.
 */
static thread_of_fn *threads_under(const char *key)
{
    return !strcmp(key, "processes")          ? thread_of_process
           : !strcmp(key, "regions")          ? thread_of_region
           : !strcmp(key, "phases")           ? thread_of_phase
           : !strcmp(key, "parallel_regions") ? thread_of_parallel_region
                                              : NULL;
}

static json_t *json_of_efficiency(const struct efficiency *efficiency)
{
    return json_with_row_and_code(
        json_pack("{sI so ss so so so so}", "compute_phases",
                  (json_int_t)efficiency->compute_phases, "nominal_ghz",
                  json_figure(efficiency->nominal_ghz), "precision",
                  precision_names[efficiency->precision], "flops_per_cycle",
                  json_figure(efficiency->flops_per_cycle), "peak_flops_per_cycle",
                  json_figure(efficiency->peak_flops_per_cycle), "share_of_peak",
                  json_figure(efficiency->share_of_peak), "share_of_nominal_peak",
                  json_figure(efficiency->share_of_nominal_peak)),
        &efficiency->row);
}

static json_t *json_of_parallel_regions(const struct report *report)
{
    json_t *regions = json_array();
    list_each (region, report->parallel_regions)
        json_array_append_new(regions,
                              json_pack("{ss ss ss so so}", "name", region->name, "display_name",
                                        region->display_name, "module", region->module, "working_s",
                                        json_figure(region->working_s), "waiting_s",
                                        json_figure(region->waiting_s)));
    return regions;
}

static json_t *json_of_mpi(const struct report *report)
{
    struct mpi_summary mpi = waits_in_mpi(report);
    if (!mpi.mpi_s.count)
        return json_null();
    return json_pack("{so so so so}", "share", json_figure(mpi.share), "min_s",
                     json_figure(mpi.mpi_s.min), "median_s", json_figure(mpi.mpi_s.median), "max_s",
                     json_figure(mpi.mpi_s.max));
}

static json_t *json_of_job(const struct report *report)
{
    if (!report->ranks)
        return json_null();
    bool overlap = report->job.wall_s > 0;
    return json_with_row(
        json_pack("{sI sI sI so so so}", "hosts", (json_int_t)report->hosts, "ranks",
                  (json_int_t)report->ranks, "missing_ranks", (json_int_t)report->missing_ranks,
                  "start_s", json_figure(overlap ? report->common.start_s : NAN), "end_s",
                  json_figure(overlap ? report->common.end_s : NAN), "mpi", json_of_mpi(report)),
        &report->job);
}

static json_t *json_of_stacks(const struct stacks *stacks)
{
    if (!stacks->are_recorded || stacks_cpu_s(stacks) <= 0)
        return json_null();
    struct wholeness shares = stacks_wholeness(stacks);
    json_t *cut = json_object();
    for (unsigned kind = 0; kind < TREE_FRAME_KINDS; kind++)
        if (shares.cut[kind] > 0)
            json_object_set_new(cut, call_tree_marks[kind].key, json_figure(shares.cut[kind]));
    return json_pack("{so so so so so}", "cpu_s", json_figure(stacks_cpu_s(stacks)), "samples",
                     json_count(round(stacks->tree.nodes.at->total.samples)), "whole_share",
                     json_figure(shares.whole), "gap_share", json_figure(shares.with_gap), "cut",
                     cut);
}

static json_t *json_of_library_times(const struct stacks *stacks)
{
    json_t *times = json_array();
    list_each (time, stacks->library_times) {
        const struct tree_frame *frames = stacks->tree.frames.at;
        if (time->share < LEAST_LISTED_SHARE)
            break;
        json_array_append_new(
            times,
            json_pack(
                "{ss so ss ss? ss? so so so}", "activity", activity_names[time->activity].key,
                "call", json_text(time->called_as ? activity_call_name(time->called_as) : NULL),
                "module", frames[time->entry].module, "function",
                time->caller ? frames[time->caller].label : NULL, "file", time->called_at.file,
                "line", json_known(time->called_at.file ? time->called_at.line : -1), "cpu_s",
                json_figure(time->cpu_s), "share", json_figure(time->share)));
    }
    return times;
}

static json_t *json_of_roofline(const struct roofline *roofline)
{
    if (!roofline->host)
        return json_null();
    return json_with_roofs(
        json_pack("{ss so}", "host", roofline->host, "cpu_model", json_name(roofline->cpu_model)),
        &roofline->roofs);
}

json_t *json_of_outline(const struct report *report)
{
    json_t *processes = json_array(), *regions = json_array(), *phases = json_array();
    json_t *groups = json_array(), *functions = json_array(), *libraries = json_array();

    list_each (process, report->processes)
        json_array_append_new(processes, json_of_process(process));
    list_each (region, report->regions) {
        json_t *object = json_pack("{ss ss so}", "name", region->name, "display_name",
                                   region->display_name, "calls", json_count(region->calls));
        json_array_append_new(regions, json_with_row(object, &region->row));
    }
    list_each (phase, report->phases) {
        json_t *object = json_pack("{ss so so}", "kind", phase_kind_names[phase->kind], "start_s",
                                   json_figure(phase->window.start_s), "end_s",
                                   json_figure(phase->window.end_s));
        json_array_append_new(phases, json_with_row_and_code(object, &phase->row));
    }
    list_each (group, report->groups) {
        json_t *object = json_pack("{ss ss sI}", "by", grouping_names[report->grouping], "name",
                                   group->name, "busy_threads", (json_int_t)group->threads);
        json_array_append_new(groups,
                              json_with_waits(json_with_row(object, &group->row), &group->row));
    }
    list_each (function, report->functions)
        json_array_append_new(functions, json_of_function(function));
    list_each (library, report->libraries)
        json_array_append_new(libraries,
                              json_with_figures(json_pack("{ss}", "module", library->module),
                                                subject_of_library(library), IN_JSON));
    json_t *outline = json_pack(
        "{si so so so so so so so so so so so so so so so so so so so so}", "schema", SCHEMA,
        "start_s", json_figure(report->window.start_s), "end_s", json_figure(report->window.end_s),
        "total",
        json_with_waits(json_with_row_and_code(json_object(), &report->total), &report->total),
        "efficiency", json_of_efficiency(&report->efficiency), "job", json_of_job(report), "groups",
        groups, "processes", processes, "regions", regions, "parallel_regions",
        json_of_parallel_regions(report), "phases", phases, "functions", functions, "loops",
        json_of_loops(report), "libraries", libraries, "library_times",
        json_of_library_times(&report->stacks), "stacks", json_of_stacks(&report->stacks), "advice",
        json_text(report_opening(report)), "causes", json_of_causes(report->causes), "roofs",
        json_of_roofline(&report->roofline), "repeats", json_of_repeats(report), "findings",
        json_of_findings(report->findings));
    return json_with_elapsed(outline, report);
}

static void put_value(const json_t *value, size_t flags, FILE *out)
{
    json_write(value, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(FIGURE_DIGITS), out);
}

static void put_items(const struct report *report, const json_t *items, thread_of_fn *thread_of,
                      FILE *out)
{
    fputc('[', out);
    for (size_t owner = 0; owner < json_array_size(items); owner++) {
        fputs(owner ? ",\n  {" : "\n  {", out);
        put_value(json_array_get(items, owner), JSON_EMBED, out);
        fputs(thread_of ? ", \"threads\": [" : "", out);
        json_t *thread;
        for (size_t i = 0; thread_of && (thread = thread_of(report, owner, i)); i++) {
            fputs(i ? ",\n   " : "\n   ", out);
            put_value(thread, 0, out);
            json_decref(thread);
        }
        fputs(thread_of ? "]}" : "}", out);
    }
    fputc(']', out);
}

/* Writes a line for each row. Threads are built and freed one at a time, because the whole tree of
 * a large job would take a gigabyte. */
void render_json(const struct report *report, const struct render_options *options, FILE *out)
{
    json_t *outline = must_exist(json_of_outline(report)), *value;
    const char *key, *lead = "{";
    (void)options;
    json_object_foreach(outline, key, value)
    {
        fprintf(out, "%s\n \"%s\": ", lead, key);
        if (json_is_array(value))
            put_items(report, value, threads_under(key), out);
        else
            put_value(value, 0, out);
        lead = ",";
    }
    fputs("\n}\n", out);
    json_decref(outline);
}
