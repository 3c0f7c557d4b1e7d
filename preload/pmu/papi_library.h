/* Our private instance of PAPI. Except for PAPI_read, call it with the global lock. */
#ifndef TACHO_PMU_PAPI_LIBRARY_H
#define TACHO_PMU_PAPI_LIBRARY_H

#include "loader/namespace.h"
#include "shared/vocabulary.h"

#include <papi.h>

/* Those that return a status. They fail once PAPI has been given up; see papi_guard.h. */
#define PAPI_GUARDED_FUNCTIONS(X) \
    X(PAPI_library_init)          \
    X(PAPI_thread_init)           \
    X(PAPI_register_thread)       \
    X(PAPI_unregister_thread)     \
    X(PAPI_disable_component)     \
    X(PAPI_get_opt)               \
    X(PAPI_create_eventset)       \
    X(PAPI_cleanup_eventset)      \
    X(PAPI_destroy_eventset)      \
    X(PAPI_event_name_to_code)    \
    X(PAPI_add_event)             \
    X(PAPI_remove_event)          \
    X(PAPI_start)                 \
    X(PAPI_read)                  \
    X(PAPI_stop)                  \
    X(PAPI_enum_cmp_event)        \
    X(PAPI_enum_event)            \
    X(PAPI_get_event_info)

#define PAPI_FUNCTIONS(X)                                \
    PAPI_GUARDED_FUNCTIONS(X) X(PAPI_get_component_info) \
    X(PAPI_strerror)

struct papi_functions {
    PAPI_FUNCTIONS(FUNCTION_POINTER)
};

/* PAPI's table of sets doubles in size as it fills, and is searched whole each time a thread is
 * unregistered. This many, and our trial set, fit in a table of 1024. */
enum { MAX_LIVE_EVENT_SETS = 1000 };

extern struct papi_functions papi;

/* Loads and initialises PAPI: the file if it is set, or else whichever version the machine has.
 * Returns NULL or why it failed. */
const char *papi_start(const char *file);

/* Classifies a failure of papi_start. */
enum note_cause papi_cause_of(const char *reason);

/* As pfm_get_version gives it, or 0. */
int papi_libpfm_version(void);

/* libpfm's name for the core's PMU, or "". */
const char *papi_core_pmu(void);

/* Look all names up before the first PAPI_register_thread: after it, PAPI 5 finds none. */
bool papi_find_event(const char *name, int *code);

/* Adds an event to a stopped set and proves it by a start and a read; on failure the set is as it
 * was. Returns PAPI's status. */
int papi_add_proven(int set, const char *name, int *code);

/* Stops the set if it runs, and frees it. */
void papi_discard(int *set);

/* Why an event failed, in words that a user can act on. */
const char *papi_explain(int status);

#endif
