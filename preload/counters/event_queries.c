/* The event half of abi/query.h. The command is single-threaded, so nothing here locks. */
#include "abi/environment.h"
#include "abi/query.h"
#include "counters/papi_library.h"
#include "counters/pmu.h"

#include <string.h>
#include <unistd.h>

int query_pmu_error(void)
{
    return pmu_open_error(false);
}

const char *query_papi(struct papi_facts *facts)
{
    const char *failure = papi_start(environment_get(environ, ENV_PAPI_LIBRARY));
    int version = papi.PAPI_get_event_info ? papi.PAPI_get_opt(PAPI_LIB_VERSION, NULL) : 0;
    version = version > 0 ? version : 0;
    *facts = (struct papi_facts){ PAPI_VERSION_MAJOR(version),    PAPI_VERSION_MINOR(version),
                                  PAPI_VERSION_REVISION(version), papi_libpfm_version() >> 16,
                                  papi_libpfm_version() & 0xffff, failure ? "" : papi_core_pmu() };
    return failure;
}

static void visit_code(int code, query_event_fn *visit, void *context)
{
    PAPI_event_info_t info;
    if (papi.PAPI_get_event_info(code, &info) == PAPI_OK)
        visit(info.symbol, info.long_descr, context);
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
        for (int mask = code;
             papi.PAPI_enum_cmp_event(&mask, PAPI_NTV_ENUM_UMASKS, 0) == PAPI_OK;) {
            PAPI_event_info_t info;
            /* Modifiers such as ":u=0" are listed among the masks. */
            if (papi.PAPI_get_event_info(mask, &info) == PAPI_OK && !strchr(info.symbol, '='))
                visit(info.symbol, info.long_descr, context);
        }
    }
}

bool query_event_is_known(const char *name)
{
    int code;
    return papi.PAPI_event_name_to_code(name, &code) == PAPI_OK;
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
