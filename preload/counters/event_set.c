#include "counters/event_set.h"

#include "base/vdso.h"
#include "counters/descriptors.h"
#include "counters/papi_library.h"
#include "counters/selection.h"

enum { READ_ATTEMPTS = 3, SLACK_NS = 100000 };

static unsigned live_sets;

static bool start(struct event_set *set)
{
    set->handle = PAPI_NULL;
    if (papi.PAPI_register_thread() != PAPI_OK)
        return false;
    int status = papi.PAPI_create_eventset(&set->handle);
    for (unsigned i = 0; status == PAPI_OK && i < selection.count; i++) {
        /* The selection has proven these events; only the whole set needs opening. */
        descriptors_feign(i + 1 < selection.count ? FEIGN_USE_AND_OPEN : FEIGN_USE);
        status = papi.PAPI_add_event(set->handle, selection.codes[i]);
    }
    descriptors_feign(FEIGN_NOTHING);
    if (status == PAPI_OK && papi.PAPI_start(set->handle) == PAPI_OK)
        return true;
    papi_discard(&set->handle);
    papi.PAPI_unregister_thread();
    return false;
}

void event_set_attach(struct event_set *set, struct record_thread *thread)
{
    *set = (struct event_set){ .read_ns = vdso_now_ns() };
    if (!selection.count || !toolbox_lock())
        return;
    set->attached = set->readable = live_sets < MAX_LIVE_EVENT_SETS && start(set);
    if (set->attached)
        thread->flags |= THREAD_COUNTING;
    else if (live_sets >= MAX_LIVE_EVENT_SETS || descriptors_ran_out())
        thread->flags |= THREAD_NO_DESCRIPTORS;
    live_sets += set->attached;
    toolbox_unlock();
}

/* A bit for each event that ran backwards or faster than any core can. */
static uint32_t impossible_events(const struct event_set *set, const long long *raw, uint64_t ns)
{
    uint32_t events = 0;
    for (unsigned i = 0; i < selection.count; i++) {
        uint64_t step = (uint64_t)raw[i] - (uint64_t)set->raw[i];
        if (raw[i] < set->raw[i] ||
            (selection.fastest[i] && step / selection.fastest[i] > ns + SLACK_NS))
            events |= 1U << i;
    }
    return events;
}

void event_set_accumulate(struct event_set *set, struct record_thread *thread)
{
    long long raw[RECORD_MAX_EVENTS];
    uint64_t before = 0;
    uint32_t bad = 0;

    if (!set->readable)
        return;
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        before = vdso_now_ns();
        if (papi.PAPI_read(set->handle, raw) != PAPI_OK) {
            set->readable = false;
            thread->flags |= THREAD_COUNTERS_GONE;
            return;
        }
        bad = impossible_events(set, raw, vdso_now_ns() - set->read_ns) & ~thread->void_events;
        if (!bad)
            break;
        thread->bad_readings++;
    }
    thread->void_events |= bad;
    for (unsigned i = 0; i < selection.count; i++)
        if (!(thread->void_events >> i & 1)) {
            thread->reading[READING_EVENTS + i] += (uint64_t)(raw[i] - set->raw[i]);
            set->raw[i] = raw[i];
        }
    set->read_ns = before;
}

void event_set_detach(struct event_set *set)
{
    if (set->attached && toolbox_lock()) {
        papi_discard(&set->handle);
        papi.PAPI_unregister_thread();
        live_sets--;
        toolbox_unlock();
    }
    set->attached = set->readable = false;
}
