/* The events and filters of shared/query.h. The command has one thread, so nothing here locks. */
#include "environment/seccomp.h"
#include "pmu/access.h"
#include "pmu/papi_library.h"
#include "shared/environment.h"
#include "shared/query.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct filter_facts query_filter(bool will_supervise)
{
    seccomp_examine(environ, will_supervise ? TRY_AS_SUPERVISOR : TRY_IF_UNTOLD);
    const char *recording = seccomp_call_against_recording();
    const char *supervising = seccomp_forbidden_call(USE_SUPERVISING);
    return (struct filter_facts){ recording ? recording : seccomp_forbidden_call(USE_LAUNCHING),
                                  supervising ? supervising : seccomp_forbidden_call(USE_TRIAL) };
}

/* NULL, or why a seccomp filter keeps us from the counters. */
static const char *filter_obstacle(void)
{
    seccomp_examine(environ, TRY_IF_UNTOLD);
    if (seccomp_forbidden_call(USE_COUNTERS))
        return "a seccomp filter forbids counters; allow perf_event_open, ioctl and fcntl in it";
    if (seccomp_is_untried())
        return "a seccomp filter might kill on perf_event_open; allow fork, so that it can be "
               "tried";
    return NULL;
}

int query_pmu_error(void)
{
    return filter_obstacle() ? EPERM : pmu_open_error(false);
}

const char *query_papi(struct papi_facts *facts)
{
    if (filter_obstacle()) {
        *facts = (struct papi_facts){ .pmu = "", .failure_cause = CAUSE_SECCOMP };
        return filter_obstacle();
    }
    const char *failure = papi_start(environment_get(environ, ENV_PAPI_LIBRARY));
    int version = papi.PAPI_get_event_info ? papi.PAPI_get_opt(PAPI_LIB_VERSION, NULL) : 0;
    version = version > 0 ? version : 0;
    *facts = (struct papi_facts){ PAPI_VERSION_MAJOR(version),
                                  PAPI_VERSION_MINOR(version),
                                  PAPI_VERSION_REVISION(version),
                                  papi_libpfm_version() >> 16,
                                  papi_libpfm_version() & 0xffff,
                                  failure ? "" : papi_core_pmu(),
                                  failure ? papi_cause_of(failure) : CAUSE_UNSPECIFIED };
    return failure;
}

static void visit_code(int code, query_event_fn *visit, void *context)
{
    /* PAPI fills all of its own version's structure: 7 KB in 7.0, 23 KB in 7.2. */
    static union {
        PAPI_event_info_t info;
        char room[256 * 1024];
    } event;
    /* Modifiers such as ":u=0" are listed among an event's masks. */
    if (papi.PAPI_get_event_info(code, &event.info) == PAPI_OK && !strchr(event.info.symbol, '='))
        visit(event.info.symbol, event.info.long_descr, context);
}

/* PAPI_NTV_ENUM_UMASKS is 15 in PAPI 7.0 and 18 in 7.2. Each refuses the other's number. */
static bool next_mask(int *code)
{
    static const int requests[] = { PAPI_NTV_ENUM_UMASKS, 15, 18 };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        if (papi.PAPI_enum_cmp_event(code, requests[i], 0) == PAPI_OK)
            return true;
    return false;
}

void query_event_names(query_event_fn *visit, void *context)
{
    int code = PAPI_PRESET_MASK;
    for (int status = papi.PAPI_enum_event(&code, PAPI_ENUM_FIRST); status == PAPI_OK;
         status = papi.PAPI_enum_event(&code, PAPI_ENUM_EVENTS))
        visit_code(code, visit, context);

    code = PAPI_NATIVE_MASK;
    for (int status = papi.PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0); status == PAPI_OK;
         status = papi.PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0)) {
        visit_code(code, visit, context);
        for (int mask = code; next_mask(&mask);)
            visit_code(mask, visit, context);
    }
}

bool query_event_is_known(const char *name)
{
    int code;
    return papi_find_event(name, &code);
}

const char *query_event_failure(const char *name)
{
    char spelling[PAPI_HUGE_STR_LEN];
    int set = PAPI_NULL, code, status = papi.PAPI_create_eventset(&set);
    pmu_qualify_event(name, spelling, sizeof spelling);
    if (status == PAPI_OK)
        status = papi_add_proven(set, spelling, &code);
    papi_discard(&set);
    return status == PAPI_OK ? NULL : papi_explain(status);
}
