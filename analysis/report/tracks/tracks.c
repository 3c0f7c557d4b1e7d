#include "report/tracks/tracks.h"

#include "model/groups.h"

#include <math.h>
#include <string.h>

/* Steps are halved from the fewest, so that any track's bins can join a power of two of them. */
enum { FEWEST_STEPS = 240, MOST_STEPS = 1920, FEWEST_BINS = 15 };
enum { MOST_THREAD_STEPS = 4000000 }; /* the work of filling the tracks follows this */

/* The hosts' tracks and the leading ones have a budget each, and the others share what is left. */
enum { ALL_BINS = 360000, HOST_BINS = 120000, LEADING_BINS = 62000, LEADING_TRACKS = 256 };

/* On one host, this many threads are shown side by side, and not under their processes. */
enum { MOST_UNGROUPED_THREADS = 32 };

static const double shortest_step_s = 0.002;

/* A host or a process. */
struct holder {
    size_t busy_threads;
    size_t track; /* 0 until it has one */
};

struct plan {
    struct report *report;
    group_reports host_groups;
    struct holder *hosts, *processes;
    LIST(struct window) lives; /* of each track */
};

struct step_range {
    size_t first, end;
};

/* The steps that a stretch of time can reach into. */
static struct step_range steps_of(const struct tracks *tracks, struct window window)
{
    double steps = (double)tracks->steps, step_s = window_length(tracks->window) / steps;
    double first = floor(ratio(window.start_s - tracks->window.start_s, step_s));
    double end = ceil(ratio(window.end_s - tracks->window.start_s, step_s)) + 1; /* for rounding */
    first = fmin(fmax(first, 0), steps - 1);
    return (struct step_range){ (size_t)first, (size_t)fmin(fmax(end, first + 1), steps) };
}

static size_t choose_steps(const struct report *report)
{
    double length_s = window_length(report->window), lives_s = 0;
    size_t steps = FEWEST_STEPS;
    list_each (thread, report->threads)
        lives_s += window_length(thread->life);
    while (steps < MOST_STEPS && length_s / (2.0 * (double)steps) >= shortest_step_s &&
           lives_s / length_s * 2 * (double)steps <= MOST_THREAD_STEPS)
        steps *= 2;
    return steps;
}

static size_t add_track(struct plan *plan, enum track_kind kind, size_t thread, size_t parent)
{
    *list_add(&plan->report->tracks.list) =
        (struct track){ .kind = kind, .thread = thread, .parent = parent };
    *list_add(&plan->lives) =
        kind == TRACK_OF_RUN ? plan->report->window : plan->report->threads.at[thread].life;
    return plan->lives.count - 1;
}

static struct holder *host_of(const struct plan *plan, size_t thread)
{
    const char *name = report_process_of(plan->report, thread)->host;
    return &plan->hosts[groups_seek(plan->host_groups, name)];
}

/* A host or a process that would only repeat its parent or its one thread gets no track. Returns
 * the innermost track of the thread. */
static size_t place_thread(struct plan *plan, size_t index)
{
    const struct thread_report *thread = &plan->report->threads.at[index];
    struct holder *host = host_of(plan, index), *process = &plan->processes[thread->process];
    bool has_hosts = plan->host_groups.count > 1, is_listed = thread->place < MAX_LISTED_THREADS;

    if (has_hosts && !host->track)
        host->track = add_track(plan, TRACK_OF_HOST, index, 0);
    if (is_listed && !process->track && process->busy_threads > 1 &&
        process->busy_threads < host->busy_threads &&
        (has_hosts || host->busy_threads > MOST_UNGROUPED_THREADS))
        process->track = add_track(plan, TRACK_OF_PROCESS, index, host->track);
    size_t parent = process->track ? process->track : host->track;
    return is_listed ? add_track(plan, TRACK_OF_THREAD, index, parent) : parent;
}

static void count_in_tracks(struct plan *plan, size_t track, struct window life)
{
    struct track *tracks = plan->report->tracks.list.at;
    for (; track; track = tracks[track].parent) {
        tracks[track].busy_threads++;
        plan->lives.at[track] = window_hull(plan->lives.at[track], life);
    }
    tracks[0].busy_threads++;
}

/* Gives the track the finest bins that cover its life, and returns how many. */
static size_t give_bins(struct plan *plan, size_t index, size_t most_bins)
{
    struct track *track = &plan->report->tracks.list.at[index];
    struct step_range life = steps_of(&plan->report->tracks, plan->lives.at[index]);
    if (track->kind == TRACK_OF_RUN) /* even one that took no time has a bin for each step */
        life = (struct step_range){ 0, plan->report->tracks.steps };
    for (size_t steps = 1;; steps *= 2) {
        track->steps_a_bin = steps;
        track->first_step = life.first / steps * steps;
        track->bin_count = (life.end - track->first_step + steps - 1) / steps;
        if (track->bin_count <= most_bins || track->bin_count <= FEWEST_BINS)
            break;
    }
    track->bins = allocate(track->bin_count, sizeof *track->bins);
    return track->bin_count;
}

static void share_out_bins(struct plan *plan)
{
    const struct track *tracks = plan->report->tracks.list.at;
    size_t count = plan->lives.count, others = 0, used = give_bins(plan, 0, MOST_STEPS);

    for (size_t i = 1; i < count; i++)
        if (tracks[i].kind == TRACK_OF_HOST)
            used += give_bins(plan, i, HOST_BINS / plan->host_groups.count);
        else
            others++;
    size_t leading = others < LEADING_TRACKS ? others : LEADING_TRACKS;
    for (size_t i = 1, given = 0; i < count && given < others; i++) {
        if (tracks[i].kind == TRACK_OF_HOST)
            continue;
        size_t left = used < ALL_BINS ? ALL_BINS - used : 0;
        used +=
            give_bins(plan, i, given < leading ? LEADING_BINS / leading : left / (others - given));
        given++;
    }
}

/* Makes the tracks, with empty bins. For each thread it returns the index of the innermost track
 * that sums it. The caller frees those. */
static size_t *plan_tracks(struct report *report)
{
    struct plan plan = { report, .host_groups = groups_make(report, BY_HOST) };
    size_t *innermost = allocate(report->threads.count, sizeof *innermost);
    plan.hosts = allocate(plan.host_groups.count, sizeof *plan.hosts);
    plan.processes = allocate(report->processes.count, sizeof *plan.processes);
    for (size_t i = 0; i < plan.host_groups.count; i++)
        plan.hosts[i].busy_threads = plan.host_groups.at[i].threads;
    list_each (thread, report->threads)
        plan.processes[thread->process].busy_threads += thread->is_busy;

    report->tracks = (struct tracks){ .window = report->window, .steps = choose_steps(report) };
    add_track(&plan, TRACK_OF_RUN, 0, 0);
    list_each (index, report->thread_order)
        if (report->threads.at[*index].is_busy) {
            innermost[*index] = place_thread(&plan, *index);
            count_in_tracks(&plan, innermost[*index], report->threads.at[*index].life);
        }
    share_out_bins(&plan);

    groups_free(&plan.host_groups);
    free(plan.hosts);
    free(plan.processes);
    free(plan.lives.at);
    return innermost;
}

/* A thread without samples has one clock for its whole life. That places it in time only if the
 * life is no more than this share of the window. */
static const double longest_unsampled_share = 0.02;

/* To count as the slowest or the fastest in a step, a thread must run for one of these. */
static const double least_step_share = 0.1, least_step_s = 0.001;

struct track_filler {
    struct report *report;
    size_t *innermost_tracks;
    struct tally *steps; /* of one thread, and empty between threads */
};

static double *unmeasured(size_t count)
{
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return values;
}

struct track_filler *track_filler_create(struct report *report)
{
    struct track_filler *filler = allocate(1, sizeof *filler);
    filler->report = report;
    filler->innermost_tracks = plan_tracks(report);
    filler->steps = allocate(report->tracks.steps, sizeof *filler->steps);
    report->tracks.lowest_ghz = unmeasured(report->tracks.steps);
    report->tracks.highest_ghz = unmeasured(report->tracks.steps);
    return filler;
}

static struct track_bin bin_of(const struct tally *tally, double ghz)
{
    bool lacks_counts = tally->lacks_events ||
                        (tally->flops_source == FLOPS_BY_COUNTERS && tally_has_counter_gap(tally));
    return (struct track_bin){
        .cpu_s = tally->cpu_s,
        .clocked_s = isnan(ghz) ? 0 : tally->cpu_s,
        .gigacycles = isnan(ghz) ? 0 : ghz * tally->cpu_s,
        .flops = tally->flops,
        .counted_s = tally->coverage.counted_s,
        .missed_s = lacks_counts ? tally->cpu_s : coverage_missed_s(&tally->coverage),
        .has_flops = !isnan(tally_flops(tally)),
    };
}

static void add_to_tracks(struct tracks *tracks, size_t innermost, size_t step,
                          const struct track_bin *bin)
{
    for (struct track *track = &tracks->list.at[innermost];;
         track = &tracks->list.at[track->parent]) {
        track_bin_add(&track->bins[(step - track->first_step) / track->steps_a_bin], bin);
        if (track->kind == TRACK_OF_RUN)
            break;
    }
}

static void add_thread(struct track_filler *filler, size_t index,
                       const struct thread_history *history)
{
    const struct thread_report *thread = &filler->report->threads.at[index];
    struct tracks *tracks = &filler->report->tracks;
    struct step_range life = steps_of(tracks, thread->life);
    double length_s = window_length(tracks->window);
    double least_s = fmin(least_step_share * length_s / (double)tracks->steps, least_step_s);
    bool places_clock = history->log->samples.count ||
                        window_length(history->life) <= longest_unsampled_share * length_s;

    thread_history_spread(history, tracks->window, filler->steps, tracks->steps);
    for (size_t step = life.first; step < life.end; step++) {
        const struct tally *tally = &filler->steps[step];
        double ghz = places_clock ? tally_delivered_ghz(tally) : NAN;
        struct track_bin bin = bin_of(tally, ghz);
        add_to_tracks(tracks, filler->innermost_tracks[index], step, &bin);
        if (thread->is_busy && tally->cpu_s >= least_s) {
            tracks->lowest_ghz[step] = fmin(tracks->lowest_ghz[step], ghz);
            tracks->highest_ghz[step] = fmax(tracks->highest_ghz[step], ghz);
        }
    }
    /* The thread of a running process may have lived on since its row was made. */
    struct step_range spread = steps_of(tracks, history->life);
    memset(&filler->steps[spread.first], 0, (spread.end - spread.first) * sizeof *filler->steps);
}

void track_filler_add(struct track_filler *filler, const struct history *history,
                      const size_t *report_threads)
{
    for (size_t i = 0; i < history->threads.count; i++)
        if (report_threads[i] != SIZE_MAX)
            add_thread(filler, report_threads[i], &history->threads.at[i]);
}

void track_filler_free(struct track_filler *filler)
{
    free(filler->innermost_tracks);
    free(filler->steps);
    free(filler);
}
