#include "render/figures.h"
#include "render/json_values.h"
#include "top/view.h"

static json_t *with_state(json_t *object, const struct live_state *state, const struct row *row)
{
    json_with_row(object, row);
    if (state->activity == LIVE_UNKNOWN)
        json_object_set_new(object, "cpu_s", json_null());
    json_object_set_new(object, "state", json_string(liveliness_names[state->activity]));
    json_object_set_new(object, "function", json_name(state->function));
    json_object_set_new(object, "function_share", json_figure(state->function_share));
    return object;
}

static json_t *json_of_blockage(const struct blockage *blockage)
{
    if (!blockage->call)
        return json_null();
    return json_pack("{ss ss ss? ss? so so}", "call", blockage->call, "kind",
                     wait_kind_names[blockage->kind].key, "function", blockage->function, "file",
                     blockage->file, "line", json_known(blockage->file ? blockage->line : -1),
                     "seconds", json_figure(blockage->seconds));
}

static json_t *json_of_process(const struct live_run *run, size_t index)
{
    const struct process_report *process = &run->report.processes.at[index];
    json_t *threads = json_array();
    for (size_t i = process->first_thread; i < process->first_thread + process->thread_count; i++) {
        const struct thread_report *thread = &run->report.threads.at[i];
        json_t *object = json_pack("{sI ss sI}", "tid", (json_int_t)thread->tid, "name",
                                   thread->name, "cpu", (json_int_t)thread->cpu);
        json_object_set_new(object, "blocked", json_of_blockage(&run->threads.at[i].blockage));
        json_array_append_new(threads, with_state(object, &run->threads.at[i], &thread->row));
    }
    json_t *object = json_pack("{ss sI so ss ss? ss? ss}", "host", process->host, "pid",
                               (json_int_t)process->pid, "rank", json_known(process->rank),
                               "command", process->command, "job", process->job, "user",
                               process->user, "record", run->processes.at[index].record);
    with_state(object, &run->processes.at[index].state, &process->row);
    json_object_set_new(object, "threads", threads);
    return object;
}

void render_live_json(const struct live_view *view, FILE *out)
{
    json_t *runs = json_array();
    list_each (run, view->runs) {
        json_t *processes = json_array();
        for (size_t i = 0; i < run->processes.count; i++)
            json_array_append_new(processes, json_of_process(run, i));
        json_array_append_new(
            runs, json_pack("{ss so so so so}", "run", run->report.processes.at->run, "total",
                            json_with_row(json_object(), &run->report.total), "processes",
                            processes, "findings", json_of_findings(run->report.findings), "causes",
                            json_of_causes(run->causes)));
    }
    json_print(json_pack("{si so so so}", "schema", 1, "wall_s", json_figure(view->length_s),
                         "runs", runs, "findings", json_of_findings(view->findings)),
               out);
}
