#include "report/rows/elapsed_split.h"

#include "report/survey/ranks.h"
#include "timeline/sleeps.h"

#include <math.h>
#include <string.h>

/* Shares of its life for which a thread or a process worked. */
static const double minor_share = 0.015, leading_share = 0.1;

/* Each tier of working threads has down to 0.7 times the share of the one before. */
enum {
    LAST_WORKING_TIER = 7,
    TIER_HANDING_OVER,
    TIER_MINOR_SLEEP,
    TIER_MINOR_HANDING_OVER, /* of a main thread */
    TIER_WRAPPER_SLEEP,
    TIER_IDLE,
    TIERS,
};

/* The parts before PART_ASLEEP, then sleep that is a loss whatever others do, then the rest. */
enum { HARD_SLEEP = PART_ASLEEP, SOFT_SLEEP, SLOTS };

struct bin {
    float seconds[TIERS][SLOTS];
    float present_s;               /* of all threads */
    float most_running_s, brief_s; /* of those that outlast the bin, and of all the others */
    float stalling_s, most_stalling_s;
    /* Once it is settled: the part of the elapsed time that a second stands for. */
    float taken[TIERS], soft_kept, stalling_taken;
};

struct elapsed_split {
    struct report *report;
    double width_s;
    struct bin bins[REPORT_BINS];
    float running_s[REPORT_BINS], stalling_s[REPORT_BINS]; /* of the thread that is being added */
};

struct standing {
    unsigned tier;
    bool is_minor, is_main, leads_workers, is_wrapper;
};

/* The bins that a window reaches into. */
struct bin_range {
    size_t first, end;
};

static struct bin_range bins_of(const struct elapsed_split *split, struct window window)
{
    struct window whole = split->report->window;
    window = window_overlap(window, whole);
    if (window_length(window) <= 0)
        return (struct bin_range){ 0, 0 };
    size_t first = (size_t)((window.start_s - whole.start_s) / split->width_s);
    size_t end = (size_t)((window.end_s - whole.start_s) / split->width_s) + 1;
    return (struct bin_range){ first, end < REPORT_BINS ? end : REPORT_BINS };
}

static struct window window_of(const struct elapsed_split *split, size_t bin)
{
    double start_s = split->report->window.start_s + (double)bin * split->width_s;
    return (struct window){ start_s, start_s + split->width_s };
}

static float share_in(const struct elapsed_split *split, struct window window, size_t bin)
{
    return (float)window_share(window, window_of(split, bin));
}

/* The time for which it was ready, without that in which it only spun. */
static double running_s_of(const struct tally *tally)
{
    return tally_ready_s(tally) - (tally->cpu_s - tally_working_s(tally));
}

static double running_s_in(const struct thread_history *thread, struct window window)
{
    double running_s = 0;
    list_each (stretch, thread->stretches)
        running_s += running_s_of(&stretch->tally) * stretch_share(stretch, window);
    return running_s;
}

static bool has_workers(const struct history *history, struct window window)
{
    double running_s = 0;
    list_each (thread, history->threads)
        if (thread->log->totals.tid != history->recording->process.pid)
            running_s += running_s_in(thread, window);
    return running_s > leading_share * window_length(window_overlap(history->life, window));
}

static struct standing standing_of(const struct history *history,
                                   const struct thread_history *thread, struct window window)
{
    const struct process_facts *facts = &history->recording->process;
    double life_s = window_length(window_overlap(thread->life, window));
    double share = fmax(ratio(running_s_in(thread, window), life_s), 0);
    bool is_main = thread->log->totals.tid == facts->pid;
    bool is_wrapper = ranks_is_wrapper(facts->program) || !strcmp(facts->program, "sleep");
    return (struct standing){
        .tier = (unsigned)fmin(fmax(-2 * log2(share), 0), LAST_WORKING_TIER),
        .is_minor = share < minor_share || is_wrapper, /* its start can be much of a short life */
        .is_main = is_main,
        .leads_workers = is_main && has_workers(history, window),
        .is_wrapper = is_wrapper,
    };
}

static bool is_hard(const struct sleep *sleep)
{
    return !sleep_hands_over(sleep) &&
           (sleep->kind == WAIT_FILE || sleep->kind == WAIT_LOCK || sleep->kind == WAIT_MPI);
}

/* While one thread waits for the GIL, another runs. */
static unsigned slot_of(const struct sleep *sleep)
{
    return sleep->kind == WAIT_GIL ? PART_USER : is_hard(sleep) ? HARD_SLEEP : SOFT_SLEEP;
}

static unsigned tier_of(const struct sleep *sleep, struct standing standing)
{
    if (sleep->kind == WAIT_OPENMP)
        return TIER_IDLE;
    if (!standing.is_minor || sleep->kind == WAIT_FILE)
        return sleep_hands_over(sleep) ? TIER_HANDING_OVER : standing.tier;
    if (sleep_hands_over(sleep))
        return standing.is_main && !standing.is_wrapper ? TIER_MINOR_HANDING_OVER : TIER_IDLE;
    return standing.is_wrapper ? TIER_WRAPPER_SLEEP : TIER_MINOR_SLEEP;
}

/* Whether it can keep other threads without work. */
static bool stalls(const struct sleep *sleep, struct standing standing)
{
    return sleep->kind == WAIT_FILE ||
           (standing.leads_workers && !standing.is_wrapper && !sleep_hands_over(sleep));
}

struct elapsed_split *elapsed_split_create(struct report *report)
{
    struct elapsed_split *split = allocate(1, sizeof *split);
    split->report = report;
    split->width_s = report->total.wall_s / REPORT_BINS;
    return split;
}

void elapsed_split_free(struct elapsed_split *split)
{
    free(split);
}

static void add_stretch(struct elapsed_split *split, const struct stretch *stretch, unsigned tier)
{
    struct bin_range range = bins_of(split, stretch->window);
    float parts[PART_ASLEEP], running_s = (float)running_s_of(&stretch->tally);
    for (enum time_part part = 0; part < PART_ASLEEP; part++)
        parts[part] = (float)tally_part_s(&stretch->tally, part);
    for (size_t i = range.first; i < range.end; i++) {
        float share = share_in(split, stretch->window, i);
        for (enum time_part part = 0; part < PART_ASLEEP; part++)
            split->bins[i].seconds[tier][part] += parts[part] * share;
        split->running_s[i] += running_s * share;
    }
}

static void add_sleep(struct elapsed_split *split, const struct sleep *sleep,
                      struct standing standing)
{
    struct bin_range range = bins_of(split, sleep->window);
    unsigned tier = tier_of(sleep, standing), slot = slot_of(sleep);
    for (size_t i = range.first; i < range.end; i++) {
        float seconds = (float)sleep->seconds * share_in(split, sleep->window, i);
        split->bins[i].seconds[tier][slot] += seconds;
        split->stalling_s[i] += stalls(sleep, standing) ? seconds : 0;
    }
}

static void end_thread(struct elapsed_split *split, struct window life)
{
    struct bin_range range = bins_of(split, life);
    for (size_t i = range.first; i < range.end; i++) {
        struct bin *bin = &split->bins[i];
        struct window window = window_of(split, i);
        bin->present_s += (float)window_length(window_overlap(life, window));
        if (life.start_s > window.start_s || life.end_s < window.end_s)
            bin->brief_s += split->running_s[i];
        else if (split->running_s[i] > bin->most_running_s)
            bin->most_running_s = split->running_s[i];
        bin->stalling_s += split->stalling_s[i];
        if (split->stalling_s[i] > bin->most_stalling_s)
            bin->most_stalling_s = split->stalling_s[i];
        split->running_s[i] = split->stalling_s[i] = 0;
    }
}

void elapsed_split_add(struct elapsed_split *split, const struct history *history)
{
    split->report->elapsed.has_kinds |= history->recording->process.times_waits;
    list_each (thread, history->threads) {
        struct standing standing = standing_of(history, thread, split->report->window);
        list_each (stretch, thread->stretches)
            add_stretch(split, stretch, standing.tier);
        list_each (sleep, thread->sleeps)
            add_sleep(split, sleep, standing);
        end_thread(split, thread->life);
    }
}

static float sum_of(const float *seconds, size_t count)
{
    float sum = 0;
    while (count--)
        sum += seconds[count];
    return sum;
}

/* Returns what the tiers leave of it. */
static float fill_by_tier(struct bin *bin, float left_s, float slots[SLOTS])
{
    float rounding_s = 1e-5F * left_s;
    for (unsigned tier = 0; tier < TIERS; tier++) {
        float all_s = sum_of(bin->seconds[tier], SLOTS);
        bin->taken[tier] = all_s > left_s ? left_s / all_s : 1;
        for (unsigned slot = 0; slot < SLOTS; slot++)
            slots[slot] += bin->seconds[tier][slot] * bin->taken[tier];
        left_s = fmaxf(left_s - all_s, 0);
    }
    return left_s > rounding_s ? left_s : 0;
}

/* Time that turns out to be running is divided like all that did run. */
static void add_running(const struct bin *bin, float seconds, float slots[SLOTS])
{
    float all[PART_STOPPED] = { 0 };
    for (unsigned tier = 0; tier <= LAST_WORKING_TIER; tier++)
        for (enum time_part part = 0; part < PART_STOPPED; part++)
            all[part] += bin->seconds[tier][part];
    for (enum time_part part = 0; part < PART_STOPPED; part++)
        slots[part] += seconds * all[part] / sum_of(all, PART_STOPPED);
}

static void settle_bin(struct bin *bin, float width_s, float parts[TIME_PARTS])
{
    float slots[SLOTS] = { 0 },
          unfilled_s = fill_by_tier(bin, fminf(bin->present_s, width_s), slots);
    float ready_s = sum_of(slots, PART_STOPPED), asleep_s = slots[HARD_SLEEP] + slots[SOFT_SLEEP];
    float running_s = fminf(bin->most_running_s + bin->brief_s, width_s);
    float woken_s = fminf(running_s - ready_s, slots[SOFT_SLEEP]);
    float stalled_s = fmaxf(fminf(ready_s - running_s, bin->most_stalling_s - asleep_s), 0);

    bin->soft_kept = woken_s > 0 ? 1 - woken_s / slots[SOFT_SLEEP] : 1;
    if (woken_s > 0)
        add_running(bin, woken_s, slots);
    bin->stalling_taken = stalled_s > 0 ? stalled_s / bin->stalling_s : 0;
    for (enum time_part part = 0; part < PART_STOPPED; part++)
        parts[part] = stalled_s > 0 ? slots[part] * (1 - stalled_s / ready_s) : slots[part];
    parts[PART_STOPPED] = slots[PART_STOPPED];
    parts[PART_ASLEEP] = asleep_s - fmaxf(woken_s, 0) + stalled_s + unfilled_s;
}

void elapsed_split_settle(struct elapsed_split *split)
{
    struct elapsed *elapsed = &split->report->elapsed;
    for (size_t i = 0; i < REPORT_BINS; i++) {
        settle_bin(&split->bins[i], (float)split->width_s, elapsed->bin_s[i]);
        for (enum time_part part = 0; part < TIME_PARTS; part++)
            elapsed->part_s[part] += elapsed->bin_s[i][part];
    }
}

static double elapsed_s_of(const struct elapsed_split *split, const struct sleep *sleep,
                           struct standing standing)
{
    struct bin_range range = bins_of(split, sleep->window);
    double share = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const struct bin *bin = &split->bins[i];
        float taken = bin->taken[tier_of(sleep, standing)] * (is_hard(sleep) ? 1 : bin->soft_kept) +
                      (stalls(sleep, standing) ? bin->stalling_taken : 0);
        share += taken * share_in(split, sleep->window, i);
    }
    return slot_of(sleep) == PART_USER ? 0 : sleep->seconds * share;
}

void elapsed_split_blame(struct elapsed_split *split, const struct history *history)
{
    list_each (thread, history->threads) {
        if (!thread->sleeps.count)
            continue;
        struct standing standing = standing_of(history, thread, split->report->window);
        list_each (sleep, thread->sleeps) {
            sleep->elapsed_s = elapsed_s_of(split, sleep, standing);
            split->report->elapsed.asleep_s[sleep->kind] += sleep->elapsed_s;
        }
    }
}
