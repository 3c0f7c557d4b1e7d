#include "metrics/region_rows.h"

#include <math.h>

struct region_uses *region_uses_collect(const struct history *history)
{
    const struct recording *recording = history->recording;
    struct region_uses *uses = allocate(recording->regions.count, sizeof *uses);
    for (size_t i = 0; i < history->threads.count; i++) {
        const struct thread_log *log = history->threads.at[i].log;
        list_each (credit, log->credits) {
            struct region_uses *region = &uses[(*credit)->region];
            region->is_blas = recording->regions.at[(*credit)->region]->is_blas;
            *list_add(&region->credits) = (struct region_use){ i, *credit };
        }
        list_each (call, log->calls)
            *list_add(&uses[(*call)->region].listed_calls) = history_window_of_call(history, *call);
    }
    return uses;
}

void region_uses_free(struct region_uses *uses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(uses[i].credits.at);
        free(uses[i].listed_calls.at);
    }
    free(uses);
}

static double seconds_of(const struct history *history, uint64_t ticks)
{
    return (double)ticks / history->recording->ticks_per_ns / 1e9;
}

/* A call that never returned is open to the end. An unfinished BLAS call has no FLOPs yet, so its
 * time would only dilute those of the calls that did finish. */
static struct window unfinished_call(const struct history *history, const struct region_uses *uses,
                                     const struct region_use *use)
{
    const struct thread_history *thread = &history->threads.at[use->thread];
    bool has_ended = thread->log->totals->flags & THREAD_ENDED;
    if (!use->credit->open_since || (uses->is_blas && use->credit->blas_flops))
        return (struct window){ 0, 0 };
    return (struct window){ history_time_of_ticks(history, use->credit->open_since),
                            has_ended ? thread->life.end_s : history->life.end_s };
}

/* The time during which at least one thread was inside. Listed calls give their part exactly; for
 * the rest, samples tell how many threads were inside at once. */
static void measure_open_time(const struct history *history, struct region_uses *uses,
                              struct region_rows *rows)
{
    double unlisted_s = 0, longest_s = 0, sole_share = 0, inside_samples = 0, callers = 0;
    list_each (call, uses->listed_calls)
        unlisted_s -= window_length(*call);
    list_each (use, uses->credits) {
        const struct record_credit *credit = use->credit;
        struct window open = unfinished_call(history, uses, use);
        rows->calls += (double)credit->calls;
        if (!credit->first_entry)
            continue;
        double first_s = history_time_of_ticks(history, credit->first_entry);
        struct window extent = { first_s, credit->last_exit
                                              ? history_time_of_ticks(history, credit->last_exit)
                                              : first_s };
        if (window_length(open) > 0) {
            *list_add(&uses->listed_calls) = open;
            extent = window_hull(extent, open);
        }
        rows->extent = callers++ > 0 ? window_hull(rows->extent, extent) : extent;
        unlisted_s += seconds_of(history, credit->ticks);
        longest_s = fmax(longest_s, seconds_of(history, credit->ticks) + window_length(open));
        sole_share += ldexp((double)credit->sole_share, -RECORD_RATIO_SHIFT);
        inside_samples += credit->inside_samples;
    }
    double sole = inside_samples > 0 ? fmin(sole_share / inside_samples, 1) : 1;
    double open_s = windows_unite(&uses->listed_calls) + fmax(unlisted_s, 0) * sole;
    rows->wall_s =
        callers > 1 ? fmax(fmin(open_s, window_length(rows->extent)), longest_s) : longest_s;
}

/* A thread can have two credits with a region, if a sample came while it was claiming one. */
static struct tally *tally_for(struct region_rows *rows, size_t thread)
{
    if (!rows->threads.count || rows->threads.at[rows->threads.count - 1].thread != thread)
        *list_add(&rows->threads) =
            (struct thread_row){ thread, { .wall_s = rows->wall_s, .is_sampled = true } };
    return &rows->threads.at[rows->threads.count - 1].row.tally;
}

/* Samples credit whole intervals, so a few can add up to more than the region lasted. */
static double plausible_share(const struct record_credit *credit, double wall_s)
{
    double cpu_s = reading_cpu_s(credit->reading);
    return cpu_s > wall_s ? wall_s / cpu_s : 1;
}

static double helping_s(const struct record_credit *credit, double wall_s)
{
    return (double)credit->helping_ns / 1e9 * plausible_share(credit, wall_s);
}

static double calling_s(const struct history *history, const struct record_credit *credit,
                        double wall_s)
{
    double cpu_s = reading_cpu_s(credit->reading) * plausible_share(credit, wall_s);
    double own_s = cpu_s - helping_s(credit, wall_s);
    return own_s > 0 ? own_s : seconds_of(history, credit->ticks);
}

struct region_rows region_rows_whole(const struct history *history, struct region_uses *uses)
{
    struct region_rows rows = { 0 };
    double blas_flops = 0, all_calling_s = 0, all_helping_s = 0;

    measure_open_time(history, uses, &rows);
    list_each (use, uses->credits) {
        blas_flops += (double)use->credit->blas_flops;
        all_calling_s += calling_s(history, use->credit, rows.wall_s);
        all_helping_s += use->credit->blas_flops ? 0 : helping_s(use->credit, rows.wall_s);
    }
    double all_s = all_calling_s + all_helping_s;
    list_each (use, uses->credits) {
        const struct record_credit *credit = use->credit;
        struct tally *sum = tally_for(&rows, use->thread);
        struct tally work =
            interpret(&history->threads.at[use->thread].interpreter, NULL, credit->reading, 0);
        if (work.cpu_s > 0)
            tally_add(sum, &work, plausible_share(credit, rows.wall_s));
        sum->samples += credit->samples;
        sum->unhalted_of_s = sum->clock[CLOCK_BY_REF_CYCLES].seconds > 0 ? rows.wall_s : 0;
        if (work.flops_source != FLOPS_BY_BLAS)
            continue;
        sum->flops_source = FLOPS_BY_BLAS;
        if (credit->blas_flops)
            sum->flops += (double)credit->blas_flops * (all_s > 0 ? all_calling_s / all_s : 1);
        else if (all_s > 0)
            sum->flops += blas_flops * helping_s(credit, rows.wall_s) / all_s;
    }
    return rows;
}

struct region_rows region_rows_in_window(const struct history *history, struct region_uses *uses,
                                         struct window window)
{
    struct region_rows rows = { 0 };
    window_list inside = { 0 };

    list_each (use, uses->credits)
        *list_add(&uses->listed_calls) = unfinished_call(history, uses, use);
    list_each (call, uses->listed_calls)
        if (window_length(window_overlap(*call, window)) > 0)
            *list_add(&inside) = window_overlap(*call, window);
    rows.calls = (double)inside.count;
    if (!inside.count)
        return rows;
    rows.wall_s = windows_unite(&inside);
    rows.extent = window_hull(inside.at[0], inside.at[inside.count - 1]);
    list_each (use, uses->credits) {
        struct tally *sum = tally_for(&rows, use->thread);
        *sum = (struct tally){ 0 };
        list_each (open, inside) {
            struct tally work = thread_history_tally(&history->threads.at[use->thread], *open);
            tally_add(sum, &work, 1);
        }
    }
    free(inside.at);
    return rows;
}
