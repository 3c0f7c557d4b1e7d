#include "pmu/event_set.h"

#include "base/debug.h"
#include "base/global_lock.h"
#include "loader/vdso.h"
#include "pmu/papi_library.h"
#include "pmu/selection.h"

enum { READ_ATTEMPTS = 3, SLACK_NS = 100000 };

/* PAPI may work an event out from several of the kernel's, so it has its own list of those. */
static bool open_group(struct event_set *set, uint32_t left_out)
{
    struct group_event events[MAX_GROUP_EVENTS];
    unsigned count = selection.generic ? selection.count : set->papi.handles.count;
    if (count > MAX_GROUP_EVENTS)
        return false;
    for (unsigned i = 0; i < count; i++)
        if (selection.generic)
            events[i] = selection.generic[i];
        else
            events[i].attributes = papi_calls_event(&set->papi.handles, i, &events[i].cpu);
    set->last = (struct snapshot){ .taken_ns = vdso_now_ns() };
    return group_open(&set->group, events, group_first_events(count) & ~left_out);
}

static void release(struct event_set *set, void (*return_to_pool)(struct papi_set *))
{
    group_close(&set->group);
    if (!selection.generic)
        return_to_pool(&set->papi);
    set->attached = false;
}

void event_set_attach(struct event_set *set, struct record_thread *thread)
{
    if (!selection.count || !global_lock())
        return;
    set->attached = selection.generic || set_pool_take(&set->papi);
    bool is_open = set->attached && open_group(set, selection.standby_events);
    if (is_open)
        thread->flags |= THREAD_COUNTING;
    else if (set->attached ? descriptors_ran_out() : set_pool_is_exhausted())
        thread->flags |= THREAD_NO_DESCRIPTORS;
    if (set->attached && !is_open)
        release(set, set_pool_give_back);
    thread->partial_events = selection.standby_events;
    global_unlock();
}

static enum group_state take_snapshot(const struct event_set *set, struct snapshot *snapshot)
{
    struct group_reading reading;
    snapshot->taken_ns = vdso_now_ns();
    enum group_state state = group_read(&set->group, &reading);
    if (state != GROUP_COUNTING)
        return state;
    snapshot->enabled_ns = reading.enabled_ns;
    snapshot->running_ns = reading.running_ns;
    if (selection.generic) {
        __builtin_memcpy(snapshot->counts, reading.counts, sizeof snapshot->counts);
        return state;
    }
    papi_calls_answer(reading.counts);
    int status = papi.PAPI_read(set->papi.number, snapshot->counts);
    papi_calls_answer(NULL);
    return status == PAPI_OK ? state : GROUP_GONE;
}

/* A bit for each event that ran backwards or faster than any core can. */
static uint32_t impossible_events(const struct snapshot *last, const struct snapshot *now)
{
    uint64_t ns = vdso_now_ns() - last->taken_ns;
    uint32_t events = 0;
    for (unsigned i = 0; i < selection.count; i++) {
        uint64_t step = (uint64_t)now->counts[i] - (uint64_t)last->counts[i];
        if (now->counts[i] < last->counts[i] ||
            (selection.fastest[i] && step / selection.fastest[i] > ns + SLACK_NS))
            events |= 1U << i;
    }
    return events;
}

static enum group_state take_sound_snapshot(const struct event_set *set,
                                            struct record_thread *thread, struct snapshot *now)
{
    uint32_t bad = 0;
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        enum group_state state = take_snapshot(set, now);
        if (state != GROUP_COUNTING)
            return state;
        bad = impossible_events(&set->last, now) & ~thread->void_events;
        if (!bad)
            break;
        thread->bad_readings++;
    }
    thread->void_events |= bad;
    return GROUP_COUNTING;
}

/* The kernel's times include what a hypervisor took, so only their ratio applies to CPU time. */
static uint64_t uncounted_part(const struct event_set *set, const struct snapshot *now,
                               uint64_t cpu_ns)
{
    enum { SHARE_SHIFT = 16 };
    uint64_t whole_ns = now->enabled_ns - set->last.enabled_ns;
    uint64_t running_ns = now->running_ns - set->last.running_ns;
    if (set->was_interrupted && cpu_ns > whole_ns)
        whole_ns = cpu_ns;
    if (running_ns >= whole_ns)
        return 0;
    /* Halving both keeps the product below within 64 bits, however long the stretch. */
    for (; whole_ns >> (63 - SHARE_SHIFT); whole_ns /= 2)
        running_ns /= 2;
    uint64_t share = ((whole_ns - running_ns) << SHARE_SHIFT) / whole_ns;
    return (uint64_t)((unsigned __int128)cpu_ns * share >> SHARE_SHIFT);
}

static void add_counts(const struct event_set *set, struct record_thread *thread,
                       const struct snapshot *now)
{
    for (unsigned i = 0; i < selection.count; i++)
        if (!(thread->void_events >> i & 1))
            thread->reading[READING_EVENTS + i] += (uint64_t)(now->counts[i] - set->last.counts[i]);
}

void event_set_accumulate(struct event_set *set, struct record_thread *thread, uint64_t cpu_ns)
{
    struct snapshot now;
    if (!set->attached)
        return;
    enum group_state state = take_sound_snapshot(set, thread, &now);
    if (state == GROUP_EVICTED) {
        group_resume(&set->group);
        set->was_interrupted = true;
        state = take_sound_snapshot(set, thread, &now);
    }
    if (state == GROUP_GONE)
        thread->flags |= THREAD_COUNTERS_GONE;

    /* What a group counted just before it stopped belongs to a time that is already a gap. */
    bool is_gap = state != GROUP_COUNTING || set->is_stopped;
    if (!is_gap)
        add_counts(set, thread, &now);
    thread->reading[READING_UNCOUNTED_NS] += is_gap ? cpu_ns : uncounted_part(set, &now, cpu_ns);
    set->is_stopped = state != GROUP_COUNTING;
    set->was_interrupted = false;
    if (!set->is_stopped)
        set->last = now;
}

/* The kernel cannot change a member of a running group, so a new group takes its place. */
static void trade(struct event_set *set, struct record_thread *thread, uint32_t traded)
{
    uint32_t before = set->group.open_events;
    if (!global_lock_try())
        return;
    group_close(&set->group);
    if (open_group(set, ~(before ^ traded))) {
        thread->partial_events |= traded;
        debug_log("event %d gets the counter of event %d", __builtin_ctz(traded & ~before),
                  __builtin_ctz(traded & before));
    } else {
        open_group(set, ~before);
    }
    set->was_interrupted = true;
    global_unlock();
}

bool event_set_follow(struct event_set *set, struct record_thread *thread, unsigned kinds)
{
    uint32_t open_events = set->group.open_events;
    uint32_t traded =
        trading_decide(&set->votes, open_events, &thread->reading[READING_EVENTS], kinds);
    if (traded)
        trade(set, thread, traded);
    return !(kinds & ~selection_kinds_of(open_events));
}

static void detach(struct event_set *set, void (*return_to_pool)(struct papi_set *))
{
    if (set->attached && global_lock()) {
        release(set, return_to_pool);
        global_unlock();
    }
}

void event_set_detach(struct event_set *set)
{
    detach(set, set_pool_give_back);
}

void event_set_after_fork(struct event_set *set)
{
    detach(set, set_pool_keep);
}
