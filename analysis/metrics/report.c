#include "metrics/report.h"

#include "util/strings.h"

#include <math.h>
#include <string.h>

const char *const phase_kind_names[] = { "compute", "serial", "parallel", "idle" };
const char *const grouping_names[GROUPINGS] = { "thread", "rank", "host", "core", "socket" };

struct window window_hull(struct window a, struct window b)
{
    return (struct window){ fmin(a.start_s, b.start_s), fmax(a.end_s, b.end_s) };
}

void report_add_finding(struct report *report, enum finding_level level, const char *code,
                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *bytes = string_format_list(format, arguments), *message = string_from_bytes(bytes);
    va_end(arguments);
    free(bytes);

    size_t place = 0;
    list_each (finding, report->findings) {
        if (!strcmp(finding->message, message)) {
            free(message);
            return;
        }
        place += finding->level <= level;
    }
    size_t later = report->findings.count - place;
    (void)list_add(&report->findings);
    struct finding *slot = &report->findings.at[place];
    memmove(slot + 1, slot, later * sizeof *slot);
    *slot = (struct finding){ code, level, message };
}

const struct process_report *report_process_of(const struct report *report, size_t thread)
{
    return &report->processes.at[report->threads.at[thread].process];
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
    list_each (finding, report->findings)
        free(finding->message);
    list_each (group, report->groups)
        free(group->name);
    list_each (track, report->tracks)
        free(track->bins);
    free(report->regions.at);
    free(report->phases.at);
    free(report->functions.at);
    free(report->findings.at);
    free(report->groups.at);
    free(report->tracks.at);
    free(report->calls.at);
    *report = (struct report){ 0 };
}
