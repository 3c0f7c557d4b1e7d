#include "metrics/build.h"

#include "metrics/blas_sharing.h"
#include "metrics/caveats.h"
#include "metrics/efficiency.h"
#include "metrics/groups.h"
#include "metrics/hot_functions.h"
#include "metrics/notes.h"
#include "metrics/phase_edges.h"
#include "metrics/phases.h"
#include "metrics/process_rows.h"
#include "metrics/ranks.h"
#include "metrics/regions.h"
#include "metrics/survey.h"
#include "metrics/verdicts.h"

#include <malloc.h>
#include <math.h>

enum { PASSES = 3, MAX_PHASES = 1001, MIN_PHASES = 7, MAX_PHASE_ROWS = 500000 };
enum { REUSED_BYTES = 32 << 20 };

/* A thread with less than this share of the busiest one's CPU time is idle. */
static const double busy_share = 0.02;

struct builder {
    struct report *report;
    const struct build_options *options;
    struct survey survey;
    size_t steps_done, steps;
    bool is_windowed;
    struct tally *fine_bins;
    uint64_t *code_pages;
    size_t fine_count;
    double ran_ns, queued_ns;
    struct regions *regions;
    struct hot_spots *spots;
    struct caveats caveats;
    struct notes notes;
};

typedef void visit_fn(struct builder *builder, const struct surveyed_record *record,
                      const struct history *history);

struct build_options build_defaults(void)
{
    return (struct build_options){ .window = { -INFINITY, INFINITY },
                                   .total_flops = NAN,
                                   .grouping = BY_DEFAULT };
}

static void step(void *context)
{
    struct builder *builder = context;
    if (builder->options->progress)
        builder->options->progress(++builder->steps_done, builder->steps);
}

static void visit_records(struct builder *builder, visit_fn *visit)
{
    list_each (record, builder->survey.records) {
        struct recording recording;
        struct history history;
        struct input input = *record->input;
        input.verified_checksum = record->checksum;
        const char *problem = input_read(&input, &recording);
        if (problem) {
            findings_add(&builder->report->findings, FINDING_WARNING, "damaged-record",
                         "%s changed while it was being read: %s.", record->input->path, problem);
        } else {
            history_build(&history, &recording, builder->survey.origin_unix_ns,
                          record->has_dead_flops || builder->survey.flop_counters_are_dead);
            blas_share_flops(&history);
            struct window life = window_overlap(history.life, builder->report->window);
            if (life.end_s >= life.start_s)
                visit(builder, record, &history);
            history_free(&history);
        }
        recording_free(&recording);
        step(builder);
    }
}

static void spread_over_time(struct builder *builder, const struct surveyed_record *record,
                             const struct history *history)
{
    (void)record;
    list_each (thread, history->threads) {
        thread_history_spread(thread, builder->report->window, builder->fine_bins,
                              builder->fine_count);
        phase_edges_note_code(thread, builder->report->window, builder->code_pages,
                              builder->fine_count);
        builder->ran_ns += (double)thread->log->totals->reading[READING_CPU_NS];
        builder->queued_ns += (double)thread->log->totals->wait_ns;
    }
}

static void find_phases(struct builder *builder)
{
    struct report *report = builder->report;
    size_t threads = builder->survey.threads ? builder->survey.threads : 1;
    size_t limit =
        (size_t)fmin(fmax((double)MAX_PHASE_ROWS / (double)threads, MIN_PHASES), MAX_PHASES);

    builder->fine_count = phases_bin_count(report->window, threads);
    builder->fine_bins = allocate(builder->fine_count, sizeof *builder->fine_bins);
    builder->code_pages = allocate(builder->fine_count, sizeof *builder->code_pages);
    visit_records(builder, spread_over_time);
    phases_find(report, builder->fine_bins, builder->code_pages, builder->fine_count, limit,
                queueing_factor(builder->queued_ns, builder->ran_ns));
    for (size_t i = 0; i < builder->fine_count; i++)
        tally_add(&report->bins[i * TRACK_BINS / builder->fine_count], &builder->fine_bins[i], 1);
    free(builder->fine_bins);
    free(builder->code_pages);
}

static void add_thread_to_windows(struct builder *builder, const struct thread_history *thread,
                                  size_t index)
{
    struct report *report = builder->report;
    list_each (phase, report->phases) {
        if (window_length(window_overlap(phase->window, thread->life)) <= 0)
            continue;
        struct row row = { .wall_s = phase->row.wall_s,
                           .tally = thread_history_tally(thread, phase->window) };
        tally_add(&phase->row.tally, &row.tally, 1);
        if (row.tally.cpu_s > 0 || row.tally.flops > 0)
            *list_add(&phase->threads) = (struct thread_row){ index, row };
    }
    if (report->job.wall_s > 0) {
        struct tally common = thread_history_tally(thread, report->common);
        tally_add(&report->job.tally, &common, 1);
    }
    double whole_cpu_s = reading_cpu_s(thread->log->totals->reading);
    if (builder->options->with_timeline && report->tracks.count < MAX_TRACKS &&
        whole_cpu_s >= busy_share * builder->survey.busiest_thread_s) {
        struct track *track = list_add(&report->tracks);
        *track = (struct track){ index, allocate(TRACK_BINS, sizeof *track->bins) };
        thread_history_spread(thread, report->window, track->bins, TRACK_BINS);
    }
}

static void fill_rows(struct builder *builder, const struct surveyed_record *record,
                      const struct history *history)
{
    struct report *report = builder->report;
    size_t *indices = allocate(history->threads.count, sizeof *indices);

    process_rows_add(report, history, indices);
    report->processes.at[report->processes.count - 1].rank = record->is_rank ? record->rank : -1;
    for (size_t i = 0; i < history->threads.count; i++)
        if (indices[i] != SIZE_MAX)
            add_thread_to_windows(builder, &history->threads.at[i], indices[i]);
    regions_add(builder->regions, history, indices, builder->is_windowed ? &report->window : NULL);
    if (builder->options->with_timeline)
        regions_list_calls(builder->regions, history, indices);
    hot_spots_add(builder->spots, history, report->window);
    caveats_add(&builder->caveats, history);
    notes_add(&builder->notes, history->recording, report);
    free(indices);
}

static void mark_busy_threads(struct report *report)
{
    double busiest_s = 0;
    list_each (thread, report->threads)
        busiest_s = fmax(busiest_s, thread->row.tally.cpu_s);
    list_each (thread, report->threads) {
        const struct process_report *process = &report->processes.at[thread->process];
        bool leads_rank = process->rank >= 0 && thread->tid == process->pid;
        bool only_launches =
            ranks_is_wrapper(process->program) && process->row.tally.cpu_s < busiest_s / 2;
        thread->is_busy =
            leads_rank || (!only_launches && thread->row.tally.cpu_s >= busy_share * busiest_s);
    }
}

static void conclude(struct builder *builder)
{
    struct report *report = builder->report;
    if (!isnan(builder->options->total_flops)) {
        report->total.tally.flops = builder->options->total_flops;
        report->total.tally.flops_source = FLOPS_GIVEN;
    }
    phases_name(report);
    mark_busy_threads(report);
    report->grouping = builder->options->grouping == BY_DEFAULT ? groups_default(report)
                                                                : builder->options->grouping;
    report->groups = groups_make(report, report->grouping);
    report->efficiency = efficiency_of(report);
    verdicts_on_clock(report);
    verdicts_on_lost_time(report);
    caveats_report(&builder->caveats, report);
    if (builder->survey.runs > 1)
        findings_add(&report->findings, FINDING_WARNING, "mixed-runs",
                     "These records come from %zu separate runs or job steps, and are merged. "
                     "Choose one with --run NAME, such as the latest: %s.",
                     builder->survey.runs,
                     builder->survey.records.at[builder->survey.records.count - 1].run);
    if (builder->is_windowed && report->regions.count)
        findings_add(&report->findings, FINDING_NOTE, "window-regions",
                     "In a window, regions hold only their longer calls: short ones are not "
                     "placed in time.");
}

static enum build_result build(struct builder *builder)
{
    struct report *report = builder->report;
    const struct survey *survey = &builder->survey;
    struct window whole = { 0, survey->length_s };

    if (!survey->records.count)
        return BUILD_NO_RECORDS;
    report->window = window_overlap(whole, builder->options->window);
    builder->is_windowed = report->window.start_s > 0 || report->window.end_s < whole.end_s;
    report->total.wall_s = window_length(report->window);
    report->hosts = survey->hosts;
    report->ranks = survey->ranks;
    report->common = window_overlap(survey->common, report->window);
    report->job.wall_s = window_length(report->common);
    if (!builder->is_windowed || report->total.wall_s > 0) {
        find_phases(builder);
        builder->regions = regions_create(report);
        builder->spots = hot_spots_create();
        visit_records(builder, fill_rows);
        regions_finish(builder->regions);
        hot_spots_finish(builder->spots, report);
        notes_finish(&builder->notes, report, builder->is_windowed);
    }
    if (!report->processes.count) {
        report->window = whole;
        return builder->is_windowed ? BUILD_EMPTY_WINDOW : BUILD_NO_RECORDS;
    }
    conclude(builder);
    return BUILT;
}

enum build_result report_build(struct report *report, const struct inputs *inputs,
                               const struct build_options *options)
{
    struct builder builder = { report, options, .steps = PASSES * inputs->files.count };
    *report = (struct report){ 0 };
    /* Each record needs the memory that the last one freed; faulting it in anew is slow. */
    mallopt(M_MMAP_THRESHOLD, REUSED_BYTES / 2);
    mallopt(M_TRIM_THRESHOLD, REUSED_BYTES);
    survey_take(&builder.survey, inputs, options->only_run, &report->findings, step, &builder);
    enum build_result result = build(&builder);
    survey_free(&builder.survey);
    return result;
}
