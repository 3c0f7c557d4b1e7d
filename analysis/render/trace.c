/* Trace Event JSON, for Perfetto: counter tracks, phases, findings and long calls. */
#include "render/json_values.h"
#include "render/renderers.h"
#include "render/summary.h"
#include "render/timeline.h"
#include "util/strings.h"

#include <math.h>

enum { DIGITS = 9 };

/* Real ids repeat across hosts and after exec, and a viewer would merge their tracks. So the
 * trace numbers the whole run, then the processes, then the threads; names hold the real ids. */
struct lane {
    size_t pid, tid;
};

static const struct lane whole_run = { 1, 1 };

struct trace {
    const struct report *report;
    FILE *out;
    size_t events;
};

static struct lane lane_of_process(size_t process)
{
    size_t id = whole_run.pid + 1 + process;
    return (struct lane){ id, id };
}

static struct lane lane_of_thread(const struct report *report, size_t thread)
{
    return (struct lane){ lane_of_process(report->threads.at[thread].process).pid,
                          lane_of_process(report->processes.count).pid + thread };
}

/* Whole numbers, so that slices which touch or nest still do after a viewer adds them up. */
static json_int_t microseconds(double seconds)
{
    return llround(seconds * 1e6);
}

static void write_value(json_t *value, FILE *out)
{
    json_dumpf(must_exist(value), out, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS));
    json_decref(value);
}

static json_t *event_of(const char *type, struct lane lane, const char *name, double time_s,
                        json_t *arguments)
{
    return json_pack("{ss sI sI ss sI so}", "ph", type, "pid", (json_int_t)lane.pid, "tid",
                     (json_int_t)lane.tid, "name", name, "ts", microseconds(time_s), "args",
                     arguments);
}

static void write_event(struct trace *trace, json_t *event)
{
    fputs(trace->events++ ? ",\n" : "\n", trace->out);
    write_value(event, trace->out);
}

/* Frees the name. */
static void write_name(struct trace *trace, struct lane lane, const char *what, char *name)
{
    write_event(trace, event_of("M", lane, what, 0, json_pack("{ss}", "name", name)));
    free(name);
}

static void write_names(struct trace *trace)
{
    const struct report *report = trace->report;
    write_name(trace, whole_run, "process_name", summary_of_run(report));
    write_name(trace, whole_run, "thread_name", string_format("phases"));
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct process_report *process = &report->processes.at[i];
        char *name = string_format("%s (%s, ", process->command, process->host);
        if (process->rank >= 0)
            string_append(&name, "rank %d, ", process->rank);
        string_append(&name, "pid %u)", process->pid);
        write_name(trace, lane_of_process(i), "process_name", name);
    }
    for (size_t i = 0; i < report->threads.count; i++)
        write_name(trace, lane_of_thread(report, i), "thread_name",
                   timeline_thread_label(report, i));
}

static void write_slice(struct trace *trace, struct lane lane, const char *category,
                        const char *name, struct window window, json_t *arguments)
{
    json_t *event = event_of("X", lane, name, window.start_s, arguments);
    json_object_set_new(event, "cat", json_string(category));
    json_object_set_new(event, "dur",
                        json_integer(microseconds(window.end_s) - microseconds(window.start_s)));
    write_event(trace, event);
}

static void write_calls(struct trace *trace)
{
    list_each (call, trace->report->calls)
        write_slice(trace, lane_of_thread(trace->report, call->thread), "call", call->region,
                    call->window,
                    json_pack("{so so}", "flops", json_count(call->flops), "mflops",
                              json_figure(ratio(call->flops, window_length(call->window)) / 1e6)));
}

/* Frees the message. */
static void write_remark(struct trace *trace, const char *name, char *message)
{
    json_t *event = event_of("i", whole_run, name, trace->report->window.start_s,
                             json_pack("{ss}", "message", message));
    json_object_set_new(event, "cat", json_string("finding"));
    json_object_set_new(event, "s", json_string("p"));
    write_event(trace, event);
    free(message);
}

static void write_findings(struct trace *trace)
{
    const struct report *report = trace->report;
    write_remark(trace, "summary", summary_of_answer(report));
    write_remark(trace, "sources", summary_of_sources(report));
    list_each (finding, report->findings)
        write_remark(trace, finding->code, string_format("%s", finding->message));
    if (report->tracks.count == MAX_TRACKS)
        write_remark(trace, "trace-limit",
                     string_format("Only the first %d busy threads have counters. To see others, "
                                   "report on fewer record files.",
                                   MAX_TRACKS));
    if (report->calls.count == MAX_LISTED_CALLS)
        write_remark(trace, "trace-limit",
                     string_format("Only the first %d calls are listed. To see others, narrow "
                                   "the window with --from and --to.",
                                   MAX_LISTED_CALLS));
}

struct counter {
    const char *name, *unit;
    bin_figure_fn *figure;
};

/* A viewer holds a counter at its last value, so a point is needed only at a change and at the
 * end. The format cannot say "not measured": such a bin gets no point. */
static void write_counter(struct trace *trace, struct lane lane, const char *owner,
                          const struct tally *bins, struct counter counter)
{
    char *name = string_format("%s %s", owner, counter.name);
    double last = NAN;
    for (size_t i = 0; i <= TRACK_BINS; i++) {
        double value = counter.figure(trace->report, &bins[i < TRACK_BINS ? i : i - 1]);
        if (!isfinite(value) || (value == last && i < TRACK_BINS))
            continue;
        write_event(trace, event_of("C", lane, name, timeline_start_s(trace->report, i),
                                    json_pack("{sf}", counter.unit, value)));
        last = value;
    }
    free(name);
}

/* Where FLOPs are measured at all, a bin without any must bring the counter down. */
static double mflops_seen(const struct report *report, const struct tally *bin)
{
    return fmax(timeline_mflops(report, bin), 0);
}

static void write_counters(struct trace *trace, struct lane lane, const char *owner,
                           const struct tally *bins)
{
    struct tally sum = { 0 };
    for (size_t i = 0; i < TRACK_BINS; i++)
        tally_add(&sum, &bins[i], 1);
    const char *rate = sum.flops_source == FLOPS_BY_BLAS ? "BLAS rate" : "rate";

    write_counter(trace, lane, owner, bins, (struct counter){ "clock", "GHz", timeline_ghz });
    if (!isnan(tally_flops(&sum)))
        write_counter(trace, lane, owner, bins, (struct counter){ rate, "MFLOPS", mflops_seen });
    write_counter(trace, lane, owner, bins, (struct counter){ "busy", "CPUs", timeline_busy_cpus });
}

void render_trace(const struct report *report, const struct render_options *options, FILE *out)
{
    struct trace trace = { report, out, 0 };
    (void)options;

    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    write_names(&trace);
    write_findings(&trace);
    list_each (phase, report->phases)
        write_slice(&trace, whole_run, "phase", phase_kind_names[phase->kind], phase->window,
                    json_with_row(json_object(), &phase->row));
    write_calls(&trace);
    write_counters(&trace, whole_run, "all threads", report->bins);
    list_each (track, report->tracks) {
        char *label = timeline_thread_label(report, track->thread);
        write_counters(&trace, lane_of_thread(report, track->thread), label, track->bins);
        free(label);
    }
    fputs("\n]}\n", out);
}
