#include "timeline/sleeps.h"

#include <math.h>

/* Less sleep than either of these without a call is the error of the difference. */
static const double least_unlisted_s = 0.001, least_unlisted_share = 0.02;

/* The sum of the short waits is an estimate, which the thread's sleep corrects by up to this. */
static const double sampling_error = 0.1;

static const double longest_fault_s = 0.05;

enum wait_kind sleeps_kind_of(const struct recording *recording, const struct recorded_wait *wait)
{
    const struct stack_node *node = recording_node(recording, wait->stack);
    if (node && node->runtimes & RUNTIME_OPENMP)
        return WAIT_OPENMP;
    /* CPython builds its other locks on semaphores. */
    if (node && node->runtimes & RUNTIME_PYTHON &&
        (wait->call == CALL_pthread_cond_wait || wait->call == CALL_pthread_mutex_lock))
        return WAIT_GIL;
    if (wait->kind == WAIT_FILE)
        return wait->kind;
    for (; node; node = recording_node(recording, node->parent))
        if (node->runtimes & RUNTIME_MPI)
            return WAIT_MPI;
    return wait->kind;
}

bool sleep_hands_over(const struct sleep *sleep)
{
    return sleep->kind == WAIT_OPENMP || sleep->kind == WAIT_GIL ||
           (sleep->kind != WAIT_MPI && wait_call_facts(sleep->call).traits & CALL_HANDS_OVER);
}

static struct sleep sleep_at(const struct history *history, const struct recorded_wait *wait)
{
    return (struct sleep){ .calls = NAN,
                           .stack = wait->stack,
                           .call = wait->call,
                           .kind = sleeps_kind_of(history->recording, wait),
                           .is_unfinished = wait->is_unfinished };
}

struct listed_sums {
    double exact_s, sampled_s;
};

static struct listed_sums add_listed(const struct history *history, struct thread_history *thread)
{
    struct listed_sums sums = { 0, 0 };
    double sampled_up_to_s = thread->life.start_s;
    list_each (wait, thread->log->waits) {
        struct window own = { history_time_of_ns(history, wait->start_ns),
                              history_time_of_ns(history, wait->end_ns) };
        struct sleep sleep = sleep_at(history, wait);
        double seconds = (double)wait->asleep_ns / 1e9;
        sleep.seconds = seconds - windows_overlap_s(&history->stops, own);
        sleep.calls = wait->is_sample ? fmax(ratio(seconds, window_length(own)), 1) : 1;
        if (wait->is_sample) {
            own.start_s = fmin(sampled_up_to_s, own.start_s);
            sampled_up_to_s = own.end_s;
        }
        sleep.window = window_overlap(own, thread->life);
        sleep.is_estimate = wait->is_sample;
        if (sleep.seconds <= 0 || window_length(sleep.window) <= 0)
            continue;
        *(wait->is_sample ? &sums.sampled_s : &sums.exact_s) += sleep.seconds;
        *list_add(&thread->sleeps) = sleep;
    }
    return sums;
}

/* A listed wait lasts until its thread has a CPU again, so it can hold time in the queue. Returns
 * the sleep that is in no listed call. */
static double reconcile(struct thread_history *thread, struct listed_sums sums)
{
    double asleep_s = 0, queued_s = 0;
    list_each (stretch, thread->stretches) {
        asleep_s += stretch->tally.asleep_s;
        queued_s += stretch->tally.queued_s;
    }
    double sampled_s =
        fmin(fmax(asleep_s - sums.exact_s, sums.sampled_s), sums.sampled_s * (1 + sampling_error));
    sampled_s = fmin(sampled_s, fmax(asleep_s + queued_s - sums.exact_s, 0));
    list_each (sleep, thread->sleeps)
        if (sleep->is_estimate) {
            sleep->seconds *= sampled_s / sums.sampled_s;
            sleep->calls *= sampled_s / sums.sampled_s;
        }
    double unlisted_s = asleep_s - sums.exact_s - sampled_s;
    return unlisted_s < fmax(least_unlisted_s, least_unlisted_share * asleep_s) ? 0 : unlisted_s;
}

/* Each stretch's sleep beyond that of the listed calls. The caller frees them. */
static double *find_unlisted(const struct thread_history *thread)
{
    double *unlisted_s = allocate(thread->stretches.count, sizeof *unlisted_s);
    for (size_t i = 0; i < thread->stretches.count; i++)
        unlisted_s[i] = thread->stretches.at[i].tally.asleep_s;
    list_each (sleep, thread->sleeps)
        for (size_t i = thread_history_seek(thread, sleep->window.start_s);
             i < thread->stretches.count &&
             thread->stretches.at[i].window.start_s < sleep->window.end_s;
             i++)
            unlisted_s[i] -=
                sleep->seconds * window_share(sleep->window, thread->stretches.at[i].window);
    return unlisted_s;
}

struct sightings {
    size_t next;
    const struct recorded_wait *latest;
};

/* The first sighting within the stretch, or else the latest before it; NULL if there is none. */
static const struct recorded_wait *sighting_in(const struct history *history,
                                               const struct thread_log *log,
                                               struct sightings *sightings, struct window window)
{
    const struct recorded_wait *first = NULL;
    for (; sightings->next < log->waits.count; sightings->next++) {
        const struct recorded_wait *wait = &log->waits.at[sightings->next];
        double start_s = history_time_of_ns(history, wait->start_ns);
        if (start_s >= window.end_s)
            break;
        if (wait->is_sighting)
            sightings->latest = wait;
        if (wait->is_sighting && !first && start_s >= window.start_s)
            first = wait;
    }
    return first ? first : sightings->latest;
}

/* A sleep that has a stretch of its own comes just before its sample's. */
static struct sleep in_page_fault(const struct thread_history *thread, size_t index)
{
    const struct stretch *stretch = &thread->stretches.at[index];
    const struct sample *sample = stretch->sample || index + 1 == thread->stretches.count
                                      ? stretch->sample
                                      : stretch[1].sample;
    return (struct sleep){ .calls = stretch->tally.major_faults,
                           .stack = sample ? sample->stack : 0,
                           .call = CALL_page_fault,
                           .kind = WAIT_FILE };
}

static void add_unlisted(const struct history *history, struct thread_history *thread, double all_s)
{
    const struct thread_log *log = thread->log;
    struct sightings sightings = { 0 };
    double *unlisted_s = find_unlisted(thread), found_s = 0;
    for (size_t i = 0; i < thread->stretches.count; i++)
        found_s += fmax(unlisted_s[i], 0);
    for (size_t i = 0; i < thread->stretches.count; i++) {
        const struct stretch *stretch = &thread->stretches.at[i];
        const struct recorded_wait *seen = sighting_in(history, log, &sightings, stretch->window);
        struct sleep sleep = { .calls = NAN,
                               .kind = log->totals.is_in_pool ? WAIT_OPENMP : WAIT_UNKNOWN };
        if (unlisted_s[i] <= 0)
            continue;
        if (history->recording->process.times_waits &&
            unlisted_s[i] < stretch->tally.major_faults * longest_fault_s)
            sleep = in_page_fault(thread, i);
        else if (seen)
            sleep = sleep_at(history, seen);
        sleep.window = stretch->window;
        sleep.seconds = unlisted_s[i] * all_s / found_s;
        sleep.is_estimate = true;
        *list_add(&thread->sleeps) = sleep;
    }
    free(unlisted_s);
}

void sleeps_list(struct history *history)
{
    list_each (thread, history->threads) {
        double unlisted_s = reconcile(thread, add_listed(history, thread));
        if (unlisted_s > 0)
            add_unlisted(history, thread, unlisted_s);
    }
}
