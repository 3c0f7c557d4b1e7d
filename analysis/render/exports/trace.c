/* Trace Event JSON, for Perfetto: counter tracks, phases, findings, long calls and stacks. */
#include "render/figures.h"
#include "render/formats.h"
#include "render/json_values.h"
#include "render/summary.h"
#include "util/strings.h"

#include <math.h>

enum { DIGITS = 9, MAX_COUNTER_THREADS = 512 };

static const double least_change = 1e-6; /* of a counter; less is rounding */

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

/* Times are whole numbers, so that rounding in a viewer cannot make adjacent slices overlap. */
static json_int_t microseconds(double seconds)
{
    return llround(seconds * 1e6);
}

static void write_value(json_t *value, FILE *out)
{
    json_write(must_exist(value), JSON_COMPACT | JSON_REAL_PRECISION(DIGITS), out);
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
        write_name(trace, lane_of_thread(report, i), "thread_name", summary_of_thread(report, i));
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

/* A thread's stacks have a lane of their own, since samples and calls do not nest. */
static void write_stacks(struct trace *trace)
{
    const struct report *report = trace->report;
    list_each (span, report->stacks.spans) {
        const struct tree_frame *frame = call_tree_frame(&report->stacks.tree, span->node);
        struct lane lane = lane_of_thread(report, span->thread);
        lane.tid += report->threads.count;
        if (span == report->stacks.spans.at || span[-1].thread != span->thread) {
            char *name = summary_of_thread(report, span->thread);
            string_append(&name, " stacks");
            write_name(trace, lane, "thread_name", name);
        }
        write_slice(trace, lane, "function", frame->label, span->window,
                    json_pack("{ss*}", "module", frame->module));
    }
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
        write_remark(trace, finding->code, string_copy(finding->message));
    if (report->tracks.list.at->busy_threads > MAX_COUNTER_THREADS)
        write_remark(trace, "trace-limit",
                     string_format("Only %d busy threads have counters, the slow ones among them. "
                                   "To see others, report on fewer record files.",
                                   MAX_COUNTER_THREADS));
    if (report->stacks.lacks_spans)
        write_remark(
            trace, "trace-limit",
            string_format("Only %d busy threads have stacks, the slow ones among them, and "
                          "those only the longest %d slices. To see others, report on "
                          "fewer record files or a window.",
                          MAX_SPAN_THREADS, MAX_STACK_SPANS));
    if (report->calls.count == MAX_LISTED_CALLS)
        write_remark(trace, "trace-limit",
                     string_format("Only the first %d calls are listed. To see others, narrow "
                                   "the window with --from and --to.",
                                   MAX_LISTED_CALLS));
}

struct counter {
    const char *name, *unit;
    track_figure_fn *figure;
};

/* A viewer holds a counter at its last value, so a point is needed only at a change and at the
 * end. The format cannot say "not measured": such a bin gets no point. */
static void write_counter(struct trace *trace, struct lane lane, const char *owner,
                          const struct track *track, struct counter counter)
{
    const struct tracks *tracks = &trace->report->tracks;
    char *name = string_format("%s %s", owner, counter.name);
    double last = NAN;
    for (size_t i = 0; i <= track->bin_count; i++) {
        bool is_end = i == track->bin_count;
        double value = track_figure(tracks, track, i - is_end, counter.figure);
        if (!isfinite(value) || (fabs(value - last) <= least_change * last && !is_end))
            continue;
        write_event(trace, event_of("C", lane, name, track_bin_start_s(tracks, track, i),
                                    json_pack("{sf}", counter.unit, value)));
        last = value;
    }
    free(name);
}

/* Where FLOPs are measured at all, a bin without any must bring the counter down. */
static double mflops_or_zero(const struct track_bin *bin, double length_s)
{
    return fmax(track_mflops(bin, length_s), 0);
}

static void write_counters(struct trace *trace, struct lane lane, const char *owner,
                           const struct track *track, const struct tally *sum)
{
    const char *rate = tally_flops_source(sum) == FLOPS_BY_BLAS ? "BLAS rate" : "rate";

    write_counter(trace, lane, owner, track, (struct counter){ "clock", "GHz", track_ghz });
    if (!isnan(tally_flops(sum)))
        write_counter(trace, lane, owner, track,
                      (struct counter){ rate, "MFLOPS", mflops_or_zero });
    write_counter(trace, lane, owner, track, (struct counter){ "busy", "CPUs", track_busy_cpus });
}

static void write_tracks(struct trace *trace)
{
    const struct report *report = trace->report;
    size_t threads = 0;
    write_counters(trace, whole_run, "all threads", report->tracks.list.at, &report->total.tally);
    list_each (track, report->tracks.list) {
        if (track->kind != TRACK_OF_THREAD || threads++ >= MAX_COUNTER_THREADS)
            continue;
        char *label = summary_of_thread(report, track->thread);
        write_counters(trace, lane_of_thread(report, track->thread), label, track,
                       &report->threads.at[track->thread].row.tally);
        free(label);
    }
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
    write_stacks(&trace);
    write_tracks(&trace);
    fputs("\n]}\n", out);
}
