#include "report/regions/region_rows.h"

#include "timeline/coverage.h"
#include "timeline/duty.h"
#include "timeline/unfinished_calls.h"

#include <math.h>

struct region_uses *region_uses_collect(const struct history *history)
{
    const struct recording *recording = history->recording;
    struct region_uses *uses = allocate(recording->regions.count, sizeof *uses);
    for (size_t i = 0; i < history->threads.count; i++) {
        const struct thread_log *log = history->threads.at[i].log;
        list_each (credit, log->credits) {
            struct region_uses *region = &uses[credit->region];
            region->is_blas = recording->regions.at[credit->region].is_blas;
            region->only_waits = recording->regions.at[credit->region].only_waits;
            *list_add(&region->credits) = (struct region_use){ i, credit };
        }
        list_each (call, log->calls)
            *list_add(&uses[call->region].listed_calls) = history_window_of_call(history, call);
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

static struct window unfinished_call(const struct history *history, const struct region_use *use)
{
    return unfinished_call_window(history, &history->threads.at[use->thread], use->credit);
}

/* The estimated FLOPs of unfinished BLAS calls that are the credit's own, or lie within that. */
static double estimated_flops(const struct history *history, const struct region_uses *uses,
                              const struct region_use *use)
{
    const struct thread_history *thread = &history->threads.at[use->thread];
    double flops = 0;
    list_each (credit, thread->log->credits)
        if (uses->is_blas ? credit == use->credit
                          : credit->open_since_s >= use->credit->open_since_s)
            flops += unfinished_call_flops(history, thread, credit);
    return flops;
}

static double own_blas_flops(const struct history *history, const struct region_uses *uses,
                             const struct region_use *use)
{
    return (double)use->credit->blas_flops + (double)use->credit->bypassing_flops +
           estimated_flops(history, uses, use);
}

/* Finds the time during which at least one thread was inside. Listed calls have known edges, so
 * their union is exact. Of shorter calls only the summed length is known, which counts overlapping
 * calls twice. That sum is scaled down by how many threads the samples found inside at once. */
static void measure_open_time(const struct history *history, struct region_uses *uses,
                              struct region_rows *rows)
{
    double unlisted_s = 0, longest_s = 0, sole_share = 0, inside_samples = 0, callers = 0;
    list_each (call, uses->listed_calls)
        unlisted_s -= window_length(*call);
    list_each (use, uses->credits) {
        const struct credit *credit = use->credit;
        struct window open = unfinished_call(history, use);
        rows->calls += (double)credit->calls + (double)credit->bypassing_calls;
        if (isnan(credit->first_entry_s))
            continue;
        double first_s = history_time_of_offset(history, credit->first_entry_s);
        struct window extent = { first_s, !isnan(credit->last_exit_s)
                                              ? history_time_of_offset(history, credit->last_exit_s)
                                              : first_s };
        if (window_length(open) > 0) {
            *list_add(&uses->listed_calls) = open;
            extent = window_hull(extent, open);
        }
        rows->extent = callers++ > 0 ? window_hull(rows->extent, extent) : extent;
        unlisted_s += credit->inside_s;
        longest_s = fmax(longest_s, credit->inside_s + window_length(open));
        sole_share += credit->sole_share;
        inside_samples += credit->inside_samples;
    }
    double sole = inside_samples > 0 ? fmin(sole_share / inside_samples, 1) : 1;
    double open_s = windows_unite(&uses->listed_calls) + fmax(unlisted_s, 0) * sole;
    rows->wall_s =
        callers > 1 ? fmax(fmin(open_s, window_length(rows->extent)), longest_s) : longest_s;
}

/* A thread can have two credits with a region, if a sample came while it was claiming one. */
static struct thread_row *row_for(struct region_rows *rows, size_t thread)
{
    if (!rows->threads.count || rows->threads.at[rows->threads.count - 1].thread != thread)
        *list_add(&rows->threads) =
            (struct thread_row){ .thread = thread,
                                 .row = { .wall_s = rows->wall_s, .is_sampled = true } };
    return &rows->threads.at[rows->threads.count - 1];
}

/* Samples credit whole intervals, so a few can add up to more than the region lasted. */
static double plausible_share(const struct credit *credit, double wall_s)
{
    double cpu_s = reading_cpu_s(&credit->reading);
    return cpu_s > wall_s ? wall_s / cpu_s : 1;
}

static double helping_s(const struct credit *credit, double wall_s)
{
    return credit->helping_s * plausible_share(credit, wall_s);
}

static double calling_s(const struct credit *credit, double wall_s)
{
    double cpu_s = reading_cpu_s(&credit->reading) * plausible_share(credit, wall_s);
    double own_s = cpu_s - helping_s(credit, wall_s);
    return own_s > 0 ? own_s : credit->inside_s;
}

/* The CPU time of the thread's own calls. Where one did not return, or in a record that does not
 * say how long they were off the CPU, it comes from the readings, which sample the short calls. */
static double inside_cpu_s(const struct thread_history *thread, const struct credit *credit)
{
    double read_s = fmax(reading_cpu_s(&credit->reading) - credit->helping_s, 0);
    double timed_s = fmax(credit->inside_s - credit->off_cpu_s, 0);
    if (!credit->calls)
        return 0;
    if (!isnan(credit->open_since_s))
        timed_s = fmax(timed_s, read_s);
    else if (isnan(credit->off_cpu_s) || credit->abandoned_calls)
        timed_s = read_s > 0 ? fmin(read_s, credit->inside_s) : NAN;
    double whole_s = reading_cpu_s(&thread->log->totals.reading);
    return timed_s > whole_s ? whole_s : timed_s;
}

/* The same for the listed calls that reach into a window, by the samples around them. */
static double inside_cpu_s_within(const struct history *history, const struct region_use *use,
                                  struct window window)
{
    const struct thread_history *thread = &history->threads.at[use->thread];
    struct window open = window_overlap(unfinished_call(history, use), window);
    double sum_s = window_length(open) > 0 ? thread_history_tally(thread, open).cpu_s : 0;
    list_each (call, thread->log->calls) {
        if (call->region != use->credit->region)
            continue;
        struct window part = window_overlap(history_window_of_call(history, call), window);
        sum_s += window_length(part) > 0 ? thread_history_tally(thread, part).cpu_s : 0;
    }
    return sum_s;
}

static struct tally tally_within(const struct thread_history *thread, const struct window *windows,
                                 size_t count)
{
    struct tally sum = { 0 };
    for (size_t i = 0; i < count; i++) {
        struct tally work = thread_history_tally(thread, windows[i]);
        tally_add(&sum, &work, 1);
    }
    return sum;
}

static bool is_counted_by_arguments(const struct history *history, const struct region_uses *uses)
{
    return uses->is_blas && history->recording->process.flops_mode == FLOPS_BLAS;
}

/* A BLAS call's arguments give all of its FLOPs. What ran beside it is no part of it. */
static void keep_only_blas_work(struct tally *tally)
{
    struct coverage blas = { .counted_s = tally->coverage.counted_s };
    blas.gap_s[GAP_UNFINISHED_CALL] = tally->coverage.gap_s[GAP_UNFINISHED_CALL];
    tally->coverage = blas;
    tally->flops = fmax(tally->flops - tally->code_flops, 0);
    tally->code_flops = 0;
    tally->estimated_flops -= tally->turn_flops;
    tally->turn_flops = tally->turn_error = 0;
    tally->may_overcount = false;
}

static void add_gap_of_unfinished_calls(const struct history *history,
                                        const struct region_uses *uses, struct thread_row *row)
{
    struct coverage *coverage = &row->row.tally.coverage;
    window_list open = { 0 };
    list_each (use, uses->credits)
        if (window_length(unfinished_call(history, use)) > 0)
            *list_add(&open) = unfinished_call(history, use);
    windows_unite(&open);
    struct tally during = tally_within(&history->threads.at[row->thread], open.at, open.count);
    double gap_s = during.coverage.gap_s[GAP_UNFINISHED_CALL];
    coverage->gap_s[GAP_UNFINISHED_CALL] = gap_s;
    coverage->counted_s = fmax(coverage->counted_s - gap_s, 0);
    coverage->missed_samples = gap_s > 0 ? during.coverage.missed_samples : 0;
    free(open.at);
}

/* A sample does not say which regions were open, so a region has the coverage of the samples
 * during its listed calls. If most of its time is in short calls, it has that of its extent. */
static void add_coverage(const struct history *history, const struct region_uses *uses,
                         struct region_rows *rows)
{
    double listed_s = 0;
    list_each (call, uses->listed_calls)
        listed_s += window_length(*call);
    list_each (row, rows->threads) {
        const struct thread_history *thread = &history->threads.at[row->thread];
        struct tally *tally = &row->row.tally;
        if (is_counted_by_arguments(history, uses)) {
            tally->coverage.counted_s = tally->flops > 0 ? tally->cpu_s : 0;
            add_gap_of_unfinished_calls(history, uses, row);
            continue;
        }
        struct tally around =
            listed_s > rows->wall_s / 2
                ? tally_within(thread, uses->listed_calls.at, uses->listed_calls.count)
                : tally_within(thread, &rows->extent, 1);
        if (around.cpu_s > 0)
            coverage_add(&tally->coverage, &around.coverage, fmin(tally->cpu_s / around.cpu_s, 1));
    }
}

static void doubt_few_samples(const struct history *history, struct region_rows *rows)
{
    struct tally all = { 0 };
    list_each (row, rows->threads)
        tally_add(&all, &row->row.tally, 1);
    bool has_few_samples = thin_sampling_in_region(history, &all);
    list_each (row, rows->threads)
        row->row.tally.thinly_sampled_s = has_few_samples ? row->row.tally.cpu_s : 0;
}

/* A credit does not tell sleep from queueing, so the thread's whole life decides. */
static double asleep_in_calls_s(const struct thread_history *thread, const struct credit *credit)
{
    if (!(credit->off_cpu_s > 0))
        return 0;
    return fmin(credit->off_cpu_s, thread_history_tally(thread, thread->life).asleep_s);
}

struct region_rows region_rows_whole(const struct history *history, struct region_uses *uses)
{
    struct region_rows rows = { 0 };
    double blas_flops = 0, all_estimated = 0, all_calling_s = 0, all_helping_s = 0;

    measure_open_time(history, uses, &rows);
    list_each (use, uses->credits) {
        blas_flops += own_blas_flops(history, uses, use);
        all_estimated += estimated_flops(history, uses, use) + (double)use->credit->bypassing_flops;
        all_calling_s += calling_s(use->credit, rows.wall_s);
        all_helping_s +=
            own_blas_flops(history, uses, use) > 0 ? 0 : helping_s(use->credit, rows.wall_s);
    }
    double all_s = all_calling_s + all_helping_s;
    list_each (use, uses->credits) {
        const struct credit *credit = use->credit;
        struct thread_row *row = row_for(&rows, use->thread);
        struct tally *sum = &row->row.tally;
        const struct thread_history *thread = &history->threads.at[use->thread];
        row->inside_s += inside_cpu_s(thread, credit);
        struct tally work = { 0 };
        interpret(&thread->interpreter, &zero_reading, &credit->reading, 0, &work);
        duty_fill_in(thread, &work);
        if (is_counted_by_arguments(history, uses)) {
            keep_only_blas_work(&work);
            work.flops = 0;
        }
        if (work.cpu_s > 0)
            tally_add(sum, &work, plausible_share(credit, rows.wall_s));
        if (credit->own_code_flops) {
            sum->flops_source = work.flops_source;
            sum->flops += (double)credit->own_code_flops;
            sum->code_flops += (double)credit->own_code_flops;
        }
        sum->cpu_s += credit->bypassing_s;
        sum->samples += credit->samples;
        sum->asleep_s += asleep_in_calls_s(thread, credit);
        const struct clock_sum *counted = &sum->clock[CLOCK_BY_REF_CYCLES];
        sum->ref_cycles_wall_s =
            counted->seconds > 0 ? rows.wall_s * counted->cpu_s / sum->cpu_s : 0;
        if (work.flops_source != FLOPS_BY_BLAS)
            continue;
        sum->flops_source = FLOPS_BY_BLAS;
        double own = own_blas_flops(history, uses, use);
        double share = own > 0     ? own * (all_s > 0 ? all_calling_s / all_s : 1)
                       : all_s > 0 ? blas_flops * helping_s(credit, rows.wall_s) / all_s
                                   : 0;
        sum->flops += share;
        sum->estimated_flops += all_estimated > 0 ? share * all_estimated / blas_flops : 0;
    }
    add_coverage(history, uses, &rows);
    doubt_few_samples(history, &rows);
    return rows;
}

struct region_rows region_rows_in_window(const struct history *history, struct region_uses *uses,
                                         struct window window)
{
    struct region_rows rows = { 0 };
    window_list inside = { 0 };

    list_each (use, uses->credits)
        *list_add(&uses->listed_calls) = unfinished_call(history, use);
    list_each (call, uses->listed_calls)
        if (window_length(window_overlap(*call, window)) > 0)
            *list_add(&inside) = window_overlap(*call, window);
    rows.calls = (double)inside.count;
    if (!inside.count)
        return rows;
    rows.wall_s = windows_unite(&inside);
    rows.extent = window_hull(inside.at[0], inside.at[inside.count - 1]);
    list_each (use, uses->credits) {
        struct thread_row *row = row_for(&rows, use->thread);
        struct tally *sum = &row->row.tally;
        row->inside_s = fmax(row->inside_s, inside_cpu_s_within(history, use, window));
        *sum = tally_within(&history->threads.at[use->thread], inside.at, inside.count);
        if (is_counted_by_arguments(history, uses))
            keep_only_blas_work(sum);
        if (uses->only_waits)
            *sum = (struct tally){ .asleep_s = sum->asleep_s };
    }
    free(inside.at);
    return rows;
}

static int slowest_first(const void *left, const void *right)
{
    const struct thread_row *a = left, *b = right;
    double a_s = fmax(a->inside_s, 0), b_s = fmax(b->inside_s, 0);
    if (a_s != b_s)
        return ORDER(b_s, a_s);
    return a->row.tally.cpu_s != b->row.tally.cpu_s ? ORDER(b->row.tally.cpu_s, a->row.tally.cpu_s)
                                                    : ORDER(a->thread, b->thread);
}

void region_rows_sort(thread_rows *threads)
{
    list_sort(threads, slowest_first);
}
