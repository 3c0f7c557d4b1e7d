#include "pmu/set_pool.h"

#include "base/sparse_table.h"
#include "pmu/papi_guard.h"
#include "pmu/papi_library.h"
#include "pmu/selection.h"
#include "store/store.h"

enum { WORTH_KEEPING = 8 }; /* each takes 131 KB */

static struct sparse_table spares = SPARSE_TABLE(struct papi_set, MAX_LIVE_EVENT_SETS);
static unsigned spare_count, kept_count, built_count;

static void destroy(struct papi_set *set)
{
    papi_discard(&set->number);
    papi.PAPI_unregister_thread();
}

/* The selection has proven these events, so the kernel need not be asked again. */
static bool build(struct papi_set *set)
{
    *set = (struct papi_set){ .number = PAPI_NULL };
    if (papi.PAPI_register_thread() != PAPI_OK)
        return false;
    papi_calls_defer(&set->handles);
    int status = papi.PAPI_create_eventset(&set->number);
    for (unsigned i = 0; status == PAPI_OK && i < selection.count; i++)
        status = papi.PAPI_add_event(set->number, selection.codes[i]);
    if (status == PAPI_OK)
        status = papi.PAPI_start(set->number);
    papi_calls_defer(NULL);
    if (status != PAPI_OK)
        destroy(set);
    return status == PAPI_OK;
}

static void note_failure_once(void)
{
    static bool noted;
    if (noted || !papi_guard_failure())
        return;
    noted = true;
    store_note(NOTE_EVENT_FAILED, 0, "The work of some threads", papi_guard_failure());
}

bool set_pool_is_exhausted(void)
{
    return !spare_count && built_count == MAX_LIVE_EVENT_SETS;
}

bool set_pool_take(struct papi_set *set)
{
    if (spare_count) {
        *set = *(struct papi_set *)sparse_table_find(&spares, --spare_count);
        return true;
    }
    /* Every set has a place among the spares, so that keeping it cannot fail. */
    if (set_pool_is_exhausted() || !sparse_table_make(&spares, built_count) || !build(set)) {
        note_failure_once();
        return false;
    }
    built_count++;
    return true;
}

void set_pool_keep(struct papi_set *set)
{
    kept_count += !set->is_kept;
    set->is_kept = true;
    *(struct papi_set *)sparse_table_find(&spares, spare_count++) = *set;
}

void set_pool_give_back(struct papi_set *set)
{
    if (set->is_kept || kept_count < WORTH_KEEPING) {
        set_pool_keep(set);
        return;
    }
    destroy(set);
    built_count--;
}
