#include "render/json.h"

#include "render/renderers.h"

#include <math.h>
#include <string.h>

enum { SCHEMA = 1 };

static json_t *with_code(json_t *object, const struct row *row)
{
    const struct tally *tally = &row->tally;
    json_object_update_new(
        json_with_row(object, row),
        json_pack("{so so so so so so}", "vector_share",
                  json_figure(tally_kind_share(tally, CODE_VECTOR)), "scalar_share",
                  json_figure(tally_kind_share(tally, CODE_SCALAR)), "spin_share",
                  json_figure(tally_kind_share(tally, CODE_SPIN)), "other_share",
                  json_figure(tally_kind_share(tally, CODE_OTHER)), "widest_vector_bits",
                  json_known(tally->widest_bits ? tally->widest_bits : -1), "flops_coverage",
                  json_figure(tally_coverage(tally))));
    return object;
}

static json_t *json_of_thread(const struct thread_report *thread)
{
    json_t *events = json_object();
    json_t *object = with_code(
        json_pack("{sI ss}", "tid", (json_int_t)thread->tid, "name", thread->name), &thread->row);
    list_each (event, thread->events)
        json_object_set_new(events, event->name, json_count(event->count));
    json_object_update_new(
        object, json_pack("{sI so so so so so so so so sb so}", "cpu", (json_int_t)thread->cpu,
                          "core", json_known(thread->core), "socket", json_known(thread->socket),
                          "migrations", json_count(thread->migrations), "voluntary_switches",
                          json_count(thread->voluntary_switches), "involuntary_switches",
                          json_count(thread->involuntary_switches), "run_queue_wait_s",
                          json_figure(thread->wait_s), "stolen_s", json_figure(thread->stolen_s),
                          "scheduling_source",
                          json_name(thread->exact_wait      ? "kernel"
                                    : isnan(thread->wait_s) ? NULL
                                                            : "samples"),
                          "idle", !thread->is_busy, "events", events));
    return object;
}

static json_t *json_of_process(const struct process_report *process)
{
    json_t *object = json_pack(
        "{ss sI sI so ss ss sb so so so}", "host", process->host, "pid", (json_int_t)process->pid,
        "parent_pid", (json_int_t)process->parent_pid, "rank", json_known(process->rank), "command",
        process->command, "run", process->run, "complete", process->complete, "nominal_ghz",
        json_figure(process->nominal_ghz), "cpu_model", json_name(process->cpu_model), "start_s",
        json_figure(process->life.start_s));
    return json_with_row(object, &process->row);
}

/* A thread of the owner'th process, region or phase, or NULL past its last. */
typedef json_t *thread_of_fn(const struct report *report, size_t owner, size_t index);

static json_t *thread_of_process(const struct report *report, size_t owner, size_t index)
{
    const struct process_report *process = &report->processes.at[owner];
    return index < process->thread_count
               ? json_of_thread(&report->threads.at[process->first_thread + index])
               : NULL;
}

static json_t *thread_of_span(const struct report *report, thread_rows rows, size_t index,
                              json_t *(*with_figures)(json_t *, const struct row *))
{
    if (index >= rows.count)
        return NULL;
    const struct thread_row *row = &rows.at[index];
    const struct process_report *process = report_process_of(report, row->thread);
    return with_figures(json_pack("{ss sI sI}", "host", process->host, "pid",
                                  (json_int_t)process->pid, "tid",
                                  (json_int_t)report->threads.at[row->thread].tid),
                        &row->row);
}

static json_t *thread_of_region(const struct report *report, size_t owner, size_t index)
{
    return thread_of_span(report, report->regions.at[owner].threads, index, json_with_row);
}

static json_t *thread_of_phase(const struct report *report, size_t owner, size_t index)
{
    return thread_of_span(report, report->phases.at[owner].threads, index, with_code);
}

/* NULL for a member of the report whose items have no threads. */
static thread_of_fn *threads_under(const char *key)
{
    return !strcmp(key, "processes") ? thread_of_process
           : !strcmp(key, "regions") ? thread_of_region
           : !strcmp(key, "phases")  ? thread_of_phase
                                     : NULL;
}

static json_t *json_of_efficiency(const struct efficiency *use)
{
    return with_code(json_pack("{sI so ss so so so so}", "compute_phases",
                               (json_int_t)use->compute_phases, "nominal_ghz",
                               json_figure(use->nominal_ghz), "precision",
                               use->is_single ? "single" : "double", "flops_per_cycle",
                               json_figure(use->flops_per_cycle), "peak_flops_per_cycle",
                               json_figure(use->peak_flops_per_cycle), "share_of_peak",
                               json_figure(use->share_of_peak), "share_of_nominal_peak",
                               json_figure(use->share_of_nominal_peak)),
                     &use->row);
}

static json_t *json_of_job(const struct report *report)
{
    if (!report->ranks)
        return json_null();
    bool overlap = report->job.wall_s > 0;
    return json_with_row(json_pack("{sI sI so so}", "hosts", (json_int_t)report->hosts, "ranks",
                                   (json_int_t)report->ranks, "start_s",
                                   json_figure(overlap ? report->common.start_s : NAN), "end_s",
                                   json_figure(overlap ? report->common.end_s : NAN)),
                         &report->job);
}

/* All of the report but its lists of threads. */
static json_t *json_of_outline(const struct report *report)
{
    json_t *processes = json_array(), *regions = json_array(), *phases = json_array();
    json_t *groups = json_array(), *functions = json_array();

    list_each (process, report->processes)
        json_array_append_new(processes, json_of_process(process));
    list_each (region, report->regions) {
        json_t *object =
            json_pack("{ss so}", "name", region->name, "calls", json_count(region->calls));
        json_array_append_new(regions, json_with_row(object, &region->row));
    }
    list_each (phase, report->phases) {
        json_t *object = json_pack("{ss so so}", "kind", phase_kind_names[phase->kind], "start_s",
                                   json_figure(phase->window.start_s), "end_s",
                                   json_figure(phase->window.end_s));
        json_array_append_new(phases, with_code(object, &phase->row));
    }
    list_each (group, report->groups)
        json_array_append_new(
            groups,
            json_with_row(json_pack("{ss ss sI}", "by", grouping_names[report->grouping], "name",
                                    group->name, "busy_threads", (json_int_t)group->threads),
                          &group->row));
    list_each (function, report->functions)
        json_array_append_new(functions,
                              json_pack("{ss ss so}", "name", function->name, "module",
                                        function->module, "share", json_figure(function->share)));
    return json_pack("{si so so so so so so so so so so so}", "schema", SCHEMA, "start_s",
                     json_figure(report->window.start_s), "end_s",
                     json_figure(report->window.end_s), "total",
                     with_code(json_object(), &report->total), "efficiency",
                     json_of_efficiency(&report->efficiency), "job", json_of_job(report), "groups",
                     groups, "processes", processes, "regions", regions, "phases", phases,
                     "functions", functions, "findings", json_of_findings(report->findings));
}

json_t *json_of_report(const struct report *report)
{
    json_t *outline = json_of_outline(report), *items, *thread;
    const char *key;
    json_object_foreach(outline, key, items)
    {
        thread_of_fn *thread_of = threads_under(key);
        for (size_t owner = 0; thread_of && owner < json_array_size(items); owner++) {
            json_t *threads = json_array();
            while ((thread = thread_of(report, owner, json_array_size(threads))))
                json_array_append_new(threads, thread);
            json_object_set_new(json_array_get(items, owner), "threads", threads);
        }
    }
    return outline;
}

static void put_value(const json_t *value, size_t flags, FILE *out)
{
    json_dumpf(value, out, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(FIGURE_DIGITS));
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

/* A line for each row, and a thread at a time: the whole tree of a large job takes a gigabyte. */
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
