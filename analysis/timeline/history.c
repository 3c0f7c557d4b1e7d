#include "timeline/history.h"

#include "timeline/off_cpu.h"

#include <math.h>

/* A sleep that is this much longer than the rest of its interval gets a stretch of its own. */
static const double long_sleep_s = 0.025;
static const double instant_s = 1e-6, doubtful_weight = 0.01;

double history_time_of_ns(const struct history *history, uint64_t ns)
{
    return history->life.start_s +
           (double)(int64_t)(ns - history->recording->process.start_ns) / 1e9;
}

double history_time_of_offset(const struct history *history, double offset_s)
{
    return fmin(fmax(history->life.start_s + offset_s, history->life.start_s), history->life.end_s);
}

struct window history_window_of_call(const struct history *history, const struct call *call)
{
    return (struct window){ history_time_of_offset(history, call->start_s),
                            history_time_of_offset(history, call->end_s) };
}

static void add_code_kind(struct tally *tally, struct code_facts code)
{
    if (code.kind >= CODE_KINDS)
        return;
    tally->kind_s[code.kind] = tally_program_s(tally);
    tally->widest_bits = code.is_certain ? code.vector_bits : 0;
    /* Before the PC an instruction's prefix may be cut off, and addpd then reads as addps. */
    tally->precision_s[code.precision] =
        tally_arithmetic_s(tally) * (code.is_certain ? 1 : doubtful_weight);
}

/* An OpenMP runtime waits in many ways, and not all of them look like a spin. */
static void add_sampled_code(struct tally *tally, const struct recording *recording,
                             const struct sample *sample)
{
    struct code_facts code = sample_code(recording, sample);
    if (sample->found_arithmetic && code.kind == CODE_OTHER)
        code.kind = CODE_SCALAR;
    if (sample->is_in_openmp && code.kind == CODE_OTHER)
        code.kind = CODE_SPIN;
    add_code_kind(tally, code);
    if (sample->is_in_mpi)
        tally->mpi_s = tally_program_s(tally);
    if ((sample->is_in_mpi || sample->is_in_openmp) && code.kind != CODE_SPIN)
        tally->runtime_s = tally_program_s(tally);
}

static void fit_into_life(const struct thread_history *thread, struct window *window)
{
    *window = window_overlap(*window, thread->life);
    if (window_length(*window) < instant_s) {
        window->end_s =
            fmin(fmax(window->end_s, thread->life.start_s + instant_s), thread->life.end_s);
        window->start_s = fmax(window->end_s - instant_s, thread->life.start_s);
    }
}

void thread_history_add(struct thread_history *thread, const struct stretch *stretch)
{
    struct stretch *added = list_add(&thread->stretches);
    *added = *stretch;
    fit_into_life(thread, &added->window);
}

/* The one that ends at this sample, or after the last. */
static struct interval interval_before(const struct history *history,
                                       const struct thread_history *thread, size_t index)
{
    const struct thread_log *log = thread->log;
    const struct sample *before = index ? &log->samples.at[index - 1] : NULL;
    const struct sample *after = index < log->samples.count ? &log->samples.at[index] : NULL;
    return (struct interval){
        { before ? history_time_of_ns(history, before->time_ns) : thread->life.start_s,
          after ? history_time_of_ns(history, after->time_ns) : thread->life.end_s },
        before ? &before->reading : &zero_reading,
        after ? &after->reading : &log->totals.reading,
    };
}

/* A job has millions of stretches, so each is filled in where it stays. Records of earlier releases
 * have only the whole life's time in the kernel. */
static struct stretch *begin_stretch(struct thread_history *thread, const struct off_cpu_plan *plan,
                                     struct interval interval)
{
    const struct thread_totals *totals = &thread->log->totals;
    struct stretch *stretch = list_add(&thread->stretches);
    struct tally *tally = &stretch->tally;
    stretch->window = interval.window;
    interpret(&thread->interpreter, interval.before, interval.after, window_length(interval.window),
              tally);
    off_cpu_divide(plan, &interval, tally);
    if (!tally->has_system_time && totals->samples) {
        tally->has_system_time = true;
        tally->system_s = tally->cpu_s *
                          fmin(ratio((double)totals->system_ns, (double)totals->reading.cpu_ns), 1);
    }
    return stretch;
}

/* Takes out of a tally all of its elapsed time but the CPU time. */
static struct tally take_absence(struct tally *tally, double wall_s)
{
    struct tally absence = {
        .queued_s = tally->queued_s,
        .stolen_s = tally->stolen_s,
        .stopped_s = tally->stopped_s,
        .asleep_s = tally->asleep_s,
        .major_faults = tally->major_faults,
        .ref_cycles_wall_s = tally->ref_cycles_wall_s * (1 - tally->cpu_s / wall_s),
        .flops_source = tally->flops_source,
        .has_system_time = tally->has_system_time,
        .has_faults = tally->has_faults,
        .has_traffic = tally->has_traffic,
    };
    tally_add(tally, &absence, -1);
    return absence;
}

/* A thread that slept for much of a stretch did not spread its work evenly, so the stretch is split
 * into a running part and a sleeping part. A sample shows that the thread was running at the end,
 * so the work goes there. The last stretch has no sample at its end, so its work goes at the start.
 * A thread that often queued for a CPU needs a longer gap for that. Where more than one sample was
 * taken, the thread may have run at any time. */
static void end_stretch(struct thread_history *thread, struct stretch *stretch, double taken)
{
    const struct tally *tally = &stretch->tally;
    double wall_s = window_length(stretch->window);
    if (taken > 1 || wall_s < thread->queueing * (2 * tally->cpu_s + long_sleep_s) ||
        tally->cpu_s <= 0 || tally->asleep_s + tally->stopped_s <= 0 ||
        !thread->log->samples.count) {
        fit_into_life(thread, &stretch->window);
        return;
    }
    struct stretch awake = *stretch;
    struct stretch asleep = { awake.window, .tally = take_absence(&awake.tally, wall_s) };
    if (awake.sample)
        asleep.window.end_s = awake.window.start_s = awake.window.end_s - awake.tally.cpu_s;
    else
        asleep.window.start_s = awake.window.end_s = awake.window.start_s + awake.tally.cpu_s;
    thread->stretches.count--;
    thread_history_add(thread, awake.sample ? &asleep : &awake);
    thread_history_add(thread, awake.sample ? &awake : &asleep);
}

static double share_of_samples(uint32_t part, double taken)
{
    return part < taken ? part / taken : 1;
}

/* Where samples do not say, whatever ran during a BLAS call is taken to be work for it. */
static void find_blas_work(const struct history *history, struct stretch *stretch)
{
    if (!history->marks_blas_work) {
        stretch->blas_share = fmin(stretch->calling_share + stretch->helping_share, 1);
        return;
    }
    stretch->blas_share = stretch->sample->is_in_blas;
    stretch->helping_share *= stretch->blas_share;
}

static bool marks_blas_work(const struct recording *recording)
{
    list_each (log, recording->threads)
        list_each (sample, log->samples)
            if (sample->is_in_blas)
                return true;
    return recording->process.adds_code;
}

static void build_thread(const struct history *history, struct thread_history *thread)
{
    static const struct sample none = { 0 };
    const struct thread_totals *totals = &thread->log->totals;
    const struct sample *before = &none;
    struct off_cpu_plan plan = { .stops = &history->stops };

    for (size_t i = 0; i <= thread->log->samples.count; i++) {
        struct interval interval = interval_before(history, thread, i);
        off_cpu_plan_add(&plan, &interval);
    }
    off_cpu_plan_close(&plan, totals, &history->recording->process);
    thread->queueing = queueing_factor((double)totals->wait_ns, (double)totals->reading.cpu_ns);
    list_reserve(&thread->stretches, thread->log->samples.count + 1);
    list_each (sample, thread->log->samples) {
        double taken = sample->samples - before->samples;
        struct stretch *stretch = begin_stretch(
            thread, &plan,
            interval_before(history, thread, (size_t)(sample - thread->log->samples.at)));
        struct tally *tally = &stretch->tally;
        stretch->sample = sample;
        stretch->calling_share =
            share_of_samples(sample->calling_samples - before->calling_samples, taken);
        stretch->helping_share =
            share_of_samples(sample->helping_samples - before->helping_samples, taken);
        stretch->short_blas_flops = (double)(sample->short_blas_flops - before->short_blas_flops);
        tally->samples = 1;
        tally->has_mpi = history->recording->process.runtimes & RUNTIME_MPI;
        tally->efficiency_core_s = sample->is_on_efficiency_core ? tally->cpu_s : 0;
        find_blas_work(history, stretch);
        if (sample->is_in_tacho)
            tally->hooks_s = tally_program_s(tally);
        else
            add_sampled_code(tally, history->recording, sample);
        tally->slowed_by_counting_s = sample->is_slowed_by_counting ? tally_program_s(tally) : 0;
        end_stretch(thread, stretch, taken);
        before = sample;
    }

    struct stretch *rest =
        begin_stretch(thread, &plan, interval_before(history, thread, thread->log->samples.count));
    rest->short_blas_flops = (double)(totals->short_blas_flops - before->short_blas_flops);
    end_stretch(thread, rest, totals->samples - before->samples);
    thread_history_sort(thread);
}

static void list_stops(struct history *history)
{
    const struct process_facts *facts = &history->recording->process;
    uint64_t to_own_clock = facts->start_ns - facts->start_unix_ns;
    for (size_t i = 0; i < MAX_STOPS && facts->stops[i].end_unix_ns; i++)
        *list_add(&history->stops) = (struct window){
            history_time_of_ns(history, facts->stops[i].start_unix_ns + to_own_clock),
            history_time_of_ns(history, facts->stops[i].end_unix_ns + to_own_clock)
        };
    windows_unite(&history->stops);
}

void history_build(struct history *history, const struct recording *recording,
                   uint64_t origin_unix_ns, bool flop_counters_are_stuck)
{
    *history =
        (struct history){ .recording = recording, .marks_blas_work = marks_blas_work(recording) };
    history->life.start_s =
        (double)(int64_t)(recording->process.start_unix_ns - origin_unix_ns) / 1e9;
    history->life.end_s = history_time_of_ns(history, recording->end_ns);
    list_stops(history);
    list_each (log, recording->threads) {
        struct thread_history *thread = list_add(&history->threads);
        thread->log = log;
        thread->interpreter = interpreter_for(recording, log, flop_counters_are_stuck);
        thread->life = (struct window){ history_time_of_ns(history, log->totals.start_ns),
                                        history_time_of_ns(history, log->totals.end_ns) };
        build_thread(history, thread);
    }
}

void history_free(struct history *history)
{
    list_each (thread, history->threads) {
        free(thread->stretches.at);
        free(thread->sleeps.at);
    }
    free(history->stops.at);
    free(history->threads.at);
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct stretch *)a)->window.start_s,
                 ((const struct stretch *)b)->window.start_s);
}

void thread_history_sort(struct thread_history *thread)
{
    for (size_t i = 1; i < thread->stretches.count; i++)
        if (by_start(&thread->stretches.at[i - 1], &thread->stretches.at[i]) > 0) {
            list_sort(&thread->stretches, by_start);
            break;
        }
    double latest_end_s = -INFINITY;
    list_each (stretch, thread->stretches)
        stretch->latest_end_s = latest_end_s =
            stretch->window.end_s > latest_end_s ? stretch->window.end_s : latest_end_s;
}

static bool ends_before(const void *stretch, const void *time_s)
{
    return ((const struct stretch *)stretch)->latest_end_s < *(const double *)time_s;
}

size_t thread_history_seek(const struct thread_history *thread, double start_s)
{
    return list_count_before(&thread->stretches, &start_s, ends_before);
}

double stretch_share(const struct stretch *stretch, struct window window)
{
    return window_share(stretch->window, window);
}

struct tally thread_history_tally(const struct thread_history *thread, struct window window)
{
    struct tally sum = { 0 };
    for (size_t i = thread_history_seek(thread, window.start_s); i < thread->stretches.count; i++) {
        const struct stretch *stretch = &thread->stretches.at[i];
        if (stretch->window.start_s > window.end_s)
            break;
        double share = stretch_share(stretch, window);
        if (share > 0)
            tally_add(&sum, &stretch->tally, share);
    }
    return sum;
}

void thread_history_spread(const struct thread_history *thread, struct window window,
                           struct tally *bins, size_t count)
{
    double width_s = window_length(window) / (double)count;
    list_each (stretch, thread->stretches) {
        struct window inside = window_overlap(stretch->window, window);
        if (window_length(inside) <= 0)
            continue;
        for (size_t i = (size_t)((inside.start_s - window.start_s) / width_s); i < count; i++) {
            double start_s = window.start_s + (double)i * width_s;
            if (start_s >= inside.end_s)
                break;
            tally_add(&bins[i], &stretch->tally,
                      stretch_share(stretch, (struct window){ start_s, start_s + width_s }));
        }
    }
}
