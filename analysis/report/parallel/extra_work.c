#include "report/parallel/extra_work.h"

#include <math.h>
#include <string.h>

static const double idle_share = 0.03; /* of the laggard's work in the same time */
static const double first_part = 0.05; /* of a thread's work */

struct function_time {
    struct found_function found;
    double own_s, peers_s;
    struct window window; /* from the laggard's first sample in it to its last */
};

struct search {
    const struct parallel_region *region;
    struct window window;
    struct function_finder *finder;
    LIST(struct function_time) functions;
};

static bool is_in_region(struct search *search, struct worker worker, const struct sample *sample)
{
    if (!search->region || !sample->parallel_body)
        return !search->region;
    const struct function *body =
        function_finder_at(search->finder, worker.recording, sample->parallel_body).function;
    return body && !strcmp(body->name, search->region->name);
}

static struct function_time *time_of(struct search *search, struct found_function found)
{
    list_each (known, search->functions)
        if (known->found.function == found.function)
            return known;
    struct function_time *added = list_add(&search->functions);
    added->found = found;
    return added;
}

/* Leaves out the work before a moment. */
static void add_samples(struct search *search, struct worker worker, bool is_peer, double from_s)
{
    list_each (stretch, worker.thread->stretches) {
        double working_s = tally_working_s(&stretch->tally) *
                           stretch_share(stretch, (struct window){ from_s, search->window.end_s });
        if (!stretch->sample || working_s <= 0 || !is_in_region(search, worker, stretch->sample))
            continue;
        struct found_function found =
            function_finder_at(search->finder, worker.recording, stretch->sample->pc);
        struct function_time *time = found.function ? time_of(search, found) : NULL;
        if (time && is_peer) {
            time->peers_s += working_s;
        } else if (time) {
            time->window =
                time->own_s > 0 ? window_hull(time->window, stretch->window) : stretch->window;
            time->own_s += working_s;
        }
    }
}

static double working_s_in(struct worker worker, struct window window)
{
    struct tally tally = thread_history_tally(worker.thread, window);
    return tally_working_s(&tally);
}

/* When the thread had done the first part of its work. */
static double start_of_work(struct worker worker, struct window window)
{
    double left_s = first_part * working_s_in(worker, window);
    list_each (stretch, worker.thread->stretches) {
        left_s -= tally_working_s(&stretch->tally) * stretch_share(stretch, window);
        if (left_s < 0)
            return fmax(stretch->window.start_s, window.start_s);
    }
    return window.start_s;
}

/* Work is serial if it came before the peer began, or if it is in a function that the peer never
 * ran, and the peer did nothing from that function's first sample to its last. */
struct extra_work extra_work_of(struct worker laggard, struct worker peer,
                                const struct parallel_region *region, struct window window,
                                struct function_finder *finder)
{
    struct search search = { region, window, finder, { 0 } };
    struct window before = { window.start_s,
                             region ? window.start_s : start_of_work(peer, window) };
    struct extra_work extra = { 0 };
    const struct function_time *most = NULL, *most_serial = NULL;

    double early_s = working_s_in(laggard, before), all_s = working_s_in(laggard, window);
    bool starts_alone = early_s > 2 * first_part * all_s && imbalance_is_phase(early_s, all_s);
    extra.serial_s = starts_alone ? early_s - working_s_in(peer, before) : 0;
    add_samples(&search, laggard, false, starts_alone ? before.end_s : window.start_s);
    add_samples(&search, peer, true, starts_alone ? before.end_s : window.start_s);
    list_each (time, search.functions) {
        bool is_serial = !region && time->own_s > 0 && time->peers_s <= 0 &&
                         working_s_in(peer, time->window) < idle_share * time->own_s;
        const struct function_time **best = is_serial ? &most_serial : &most;
        extra.serial_s += is_serial ? time->own_s : 0;
        if (!*best || time->own_s - time->peers_s > (*best)->own_s - (*best)->peers_s)
            *best = time;
    }
    if (!imbalance_is_phase(extra.serial_s, all_s)) {
        extra.serial_s = 0;
        most = most_serial ? most_serial : most;
    }
    extra.function = most ? found_function_label(most->found) : NULL;
    free(search.functions.at);
    return extra;
}
