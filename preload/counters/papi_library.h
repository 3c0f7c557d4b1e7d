/* Our private instance of PAPI. Except for PAPI_read, call it with the toolbox locked. */
#ifndef TACHO_COUNTERS_PAPI_LIBRARY_H
#define TACHO_COUNTERS_PAPI_LIBRARY_H

#include "base/toolbox.h"

#include <papi.h>

#define PAPI_FUNCTIONS(X)             \
    X(PAPI_library_init)              \
    X(PAPI_thread_init)               \
    X(PAPI_register_thread)           \
    X(PAPI_unregister_thread)         \
    X(PAPI_disable_component_by_name) \
    X(PAPI_get_component_info)        \
    X(PAPI_get_opt)                   \
    X(PAPI_strerror)                  \
    X(PAPI_create_eventset)           \
    X(PAPI_cleanup_eventset)          \
    X(PAPI_destroy_eventset)          \
    X(PAPI_event_name_to_code)        \
    X(PAPI_add_event)                 \
    X(PAPI_remove_event)              \
    X(PAPI_start)                     \
    X(PAPI_read)                      \
    X(PAPI_stop)                      \
    X(PAPI_enum_cmp_event)            \
    X(PAPI_enum_event)                \
    X(PAPI_get_event_info)

struct papi_functions {
    PAPI_FUNCTIONS(TOOLBOX_POINTER)
};

/* Just under a size of the table that PAPI searches at the end of each thread. */
enum { MAX_LIVE_EVENT_SETS = 1000 };

extern struct papi_functions papi;

/* Loads and initialises PAPI: the site's own if file is set. Returns NULL or why it failed. */
const char *papi_start(const char *file);

/* As pfm_get_version gives it, or 0. */
int papi_libpfm_version(void);

/* libpfm's name for the core's PMU, or "". */
const char *papi_core_pmu(void);

bool papi_find_event(const char *name, int *code);

/* Adds an event to a stopped set and proves it by a start and a read; on failure the set is as it
 * was. Returns PAPI's status. */
int papi_add_proven(int set, const char *name, int *code);

/* Stops the set if it runs, and frees it. */
void papi_discard(int *set);

/* Why an event failed, in words that a user can act on. */
const char *papi_explain(int status);

#endif
