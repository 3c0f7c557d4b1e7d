#include "metrics/report.h"

#include "util/strings.h"

const char *const phase_kind_names[] = { "compute", "serial", "parallel", "idle" };
const char *const grouping_names[GROUPINGS] = { "thread", "rank", "host", "core", "socket" };

const struct process_report *report_process_of(const struct report *report, size_t thread)
{
    return &report->processes.at[report->threads.at[thread].process];
}

const struct process_report *report_busiest_process(const struct report *report)
{
    const struct process_report *busiest = report->processes.at;
    list_each (process, report->processes)
        if (process->row.tally.cpu_s > busiest->row.tally.cpu_s)
            busiest = process;
    return busiest;
}

char *report_thread_label(const struct report *report, size_t thread)
{
    const struct process_report *process = report_process_of(report, thread);
    char *label = NULL;
    if (report->hosts > 1)
        string_append(&label, "%s ", process->host);
    if (process->rank >= 0)
        string_append(&label, "rank %d ", process->rank);
    string_append(&label, "%s", report->threads.at[thread].name);
    return label;
}

static void free_processes(struct report *report)
{
    list_each (process, report->processes) {
        free(process->host);
        free(process->program);
        free(process->run);
        free(process->cpu_model);
        free(process->command);
        free(process->shell_command);
    }
    list_each (thread, report->threads) {
        free(thread->name);
        free(thread->events.at);
    }
    list_each (name, report->event_names)
        free(*name);
    free(report->processes.at);
    free(report->threads.at);
    free(report->event_names.at);
}

void report_free(struct report *report)
{
    free_processes(report);
    list_each (region, report->regions) {
        free(region->name);
        free(region->threads.at);
    }
    list_each (phase, report->phases)
        free(phase->threads.at);
    list_each (function, report->functions) {
        free(function->name);
        free(function->module);
    }
    list_each (group, report->groups)
        free(group->name);
    list_each (track, report->tracks)
        free(track->bins);
    free(report->regions.at);
    free(report->phases.at);
    free(report->functions.at);
    findings_free(&report->findings);
    free(report->groups.at);
    free(report->tracks.at);
    free(report->calls.at);
    *report = (struct report){ 0 };
}
