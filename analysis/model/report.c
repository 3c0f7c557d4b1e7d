#include "model/report.h"

#include "symbols/display_name.h"
#include "util/strings.h"

#include <math.h>
#include <string.h>

const char *const phase_kind_names[] = { "compute", "serial", "parallel", "idle" };
const char *const grouping_names[GROUPINGS] = { "thread", "rank", "host", "core", "socket" };

struct thread_row report_phase_thread(const struct report *report, const struct phase_report *phase,
                                      size_t member)
{
    const struct packed_tally *part = phase->members.at[member].part;
    size_t thread = phase->members.at[member].thread;
    return (struct thread_row){
        .thread = thread,
        .row = { .wall_s = phase->row.wall_s,
                 .tally = part ? tally_unpack(part) : report->threads.at[thread].row.tally },
    };
}

thread_rows report_phase_threads(const struct report *report, const struct phase_report *phase)
{
    thread_rows rows = { 0 };
    for (size_t i = 0; i < phase->members.count; i++)
        *list_add(&rows) = report_phase_thread(report, phase, i);
    return rows;
}

const struct process_report *report_process_of(const struct report *report, size_t thread)
{
    return &report->processes.at[report->threads.at[thread].process];
}

size_t report_bin_at(const struct report *report, double time_s)
{
    double place = ratio(time_s - report->window.start_s, report->total.wall_s / REPORT_BINS);
    return (size_t)fmin(fmax(place, 0), REPORT_BINS - 1);
}

static double cpu_s_of(const struct tally *tally)
{
    return tally->cpu_s;
}

static double elapsed_over(const struct report *report, struct window window,
                           double (*sharing_s)(const struct tally *))
{
    size_t first = report_bin_at(report, window.start_s),
           last = report_bin_at(report, window.end_s);
    double sum = 0;
    for (size_t bin = first; bin <= last; bin++) {
        const float *parts = report->elapsed.bin_s[bin];
        sum += fmin(ratio(parts[PART_USER] + parts[PART_KERNEL], sharing_s(&report->bins[bin])), 1);
    }
    return sum / (double)(last - first + 1);
}

double report_elapsed_share(const struct report *report, struct window window)
{
    return elapsed_over(report, window, cpu_s_of);
}

double report_pacing_share(const struct report *report, struct window window)
{
    return elapsed_over(report, window, tally_working_s);
}

char *report_opening(const struct report *report)
{
    const struct ranked_cause *first = report->causes.count ? report->causes.at : NULL;
    if (!first || !first->is_verdict)
        return string_copy(report->advice);
    return string_format("%s%s%s", first->message, report->advice ? " " : "",
                         report->advice ? report->advice : "");
}

const char *report_build_of(const struct report *report, const char *module)
{
    list_each (library, report->libraries)
        if (!strcmp(library->module, module))
            return library->build;
    return NULL;
}

const char *report_scope(const struct report *report)
{
    return report->is_windowed ? "window" : "run";
}

const struct process_report *report_busiest_process(const struct report *report)
{
    const struct process_report *busiest = report->processes.at;
    list_each (process, report->processes)
        if (busiest->is_side_rank ||
            (!process->is_side_rank && process->row.tally.cpu_s > busiest->row.tally.cpu_s))
            busiest = process;
    return busiest;
}

enum flops_bound efficiency_core_bound(const struct efficiency *efficiency)
{
    struct tally recorded = efficiency->row.tally;
    recorded.lacks_events = false;
    return tally_flops_bound(&recorded);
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

char *report_function_label(const struct hot_function *function, size_t columns)
{
    const char *offset = function->name[0] == '+' ? function->name : "";
    char *whole = function->has_symbol ? string_copy(function->display_name)
                                       : string_format("%s%s", function->module, offset);
    char *label = display_name_fitted(whole, columns);
    free(whole);
    return label;
}

void report_keep_functions(struct report *report, size_t most)
{
    while (report->functions.count > most) {
        struct hot_function *function = &report->functions.at[--report->functions.count];
        free(function->name);
        free(function->display_name);
        free(function->module);
        free(function->file);
    }
}

void report_keep_loops(struct report *report, size_t most)
{
    while (report->loops.count > most)
        free(report->loops.at[--report->loops.count].parts.at);
}

const struct hot_loop *report_loop(const struct report *report, uint32_t id)
{
    list_each (loop, report->loops)
        if (loop->id == id)
            return loop;
    return NULL;
}

const struct code_listing *report_listing_of(const struct report *report,
                                             const struct hot_function *function)
{
    list_each (listing, report->listings)
        if (listing->function_id == function->id)
            return listing;
    return NULL;
}

static void free_code(struct report *report)
{
    report_keep_functions(report, 0);
    report_keep_loops(report, 0);
    list_each (listing, report->listings)
        free(listing->instructions.at);
    list_each (library, report->libraries) {
        free(library->module);
        free(library->build);
    }
    free(report->functions.at);
    free(report->loops.at);
    free(report->listings.at);
    free(report->libraries.at);
    text_pool_free(&report->code_texts);
}

static void free_processes(struct report *report)
{
    list_each (process, report->processes) {
        free(process->host);
        free(process->program);
        free(process->run);
        free(process->job);
        free(process->user);
        free(process->cpu_model);
        free(process->kernel_release);
        free(process->command);
        free(process->code);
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
        free(region->display_name);
        free(region->threads.at);
    }
    list_each (region, report->parallel_regions) {
        free(region->name);
        free(region->display_name);
        free(region->module);
        free(region->members.at);
    }
    list_each (phase, report->phases) {
        list_each (member, phase->members)
            free(member->part);
        free(phase->members.at);
    }
    free_code(report);
    list_each (group, report->groups)
        free(group->name);
    free(report->regions.at);
    free(report->parallel_regions.at);
    free(report->phases.at);
    stacks_free(&report->stacks);
    causes_free(&report->causes);
    free(report->advice);
    free(report->runs.at);
    roofline_free(&report->roofline);
    findings_free(&report->findings);
    free(report->groups.at);
    free(report->thread_order.at);
    tracks_free(&report->tracks);
    free(report->calls.at);
    *report = (struct report){ 0 };
}
