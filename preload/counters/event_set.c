#include "counters/event_set.h"

#include "base/vdso.h"
#include "counters/descriptors.h"
#include "counters/papi_library.h"
#include "counters/selection.h"

enum { READ_ATTEMPTS = 3, SLACK_NS = 100000 };

static void release(struct event_set *set, void (*return_to_pool)(struct papi_set *))
{
    papi_calls_stop(&set->papi.handles);
    return_to_pool(&set->papi);
    set->attached = false;
}

void event_set_attach(struct event_set *set, struct record_thread *thread)
{
    if (!selection.count || !toolbox_lock())
        return;
    set->read_ns = vdso_now_ns();
    set->attached = set_pool_take(&set->papi);
    set->readable = set->attached && papi_calls_start(&set->papi.handles);
    if (set->readable)
        thread->flags |= THREAD_COUNTING;
    else if (set->attached ? descriptors_ran_out() : set_pool_is_exhausted())
        thread->flags |= THREAD_NO_DESCRIPTORS;
    if (set->attached && !set->readable)
        release(set, set_pool_give_back);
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
        if (papi.PAPI_read(set->papi.number, raw) != PAPI_OK) {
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

static void detach(struct event_set *set, void (*return_to_pool)(struct papi_set *))
{
    set->readable = false;
    if (set->attached && toolbox_lock()) {
        release(set, return_to_pool);
        toolbox_unlock();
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
