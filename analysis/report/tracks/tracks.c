#include "report/tracks/tracks.h"

#include "report/tracks/track_plan.h"

#include <math.h>
#include <string.h>

/* A thread without samples has one clock for its whole life. That places it in time only if the
 * life is no more than this share of the window. */
static const double brief_share = 0.02;

/* To count as the slowest or the fastest in a step, a thread must run for one of these. */
static const double telling_share = 0.1, telling_s = 0.001;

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
    filler->innermost_tracks = track_plan_make(report);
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
    struct step_range life = track_plan_steps_of(tracks, thread->life);
    double length_s = window_length(tracks->window);
    double least_s = fmin(telling_share * length_s / (double)tracks->steps, telling_s);
    bool places_clock =
        history->log->samples.count || window_length(history->life) <= brief_share * length_s;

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
    struct step_range spread = track_plan_steps_of(tracks, history->life);
    memset(&filler->steps[spread.first], 0, (spread.end - spread.first) * sizeof *filler->steps);
}

/* The report lacks the threads that lived outside its window, and any that a running process has
 * started since. The others are in the same order. */
void track_filler_add(struct track_filler *filler, const struct process_report *process,
                      const struct history *history)
{
    const struct report *report = filler->report;
    size_t next = process->first_thread, end = next + process->thread_count;
    list_each (thread, history->threads) {
        struct window life = window_overlap(thread->life, report->window);
        if (next < end && life.end_s >= life.start_s &&
            thread->log->totals.tid == report->threads.at[next].tid)
            add_thread(filler, next++, thread);
    }
}

void track_filler_free(struct track_filler *filler)
{
    free(filler->innermost_tracks);
    free(filler->steps);
    free(filler);
}
