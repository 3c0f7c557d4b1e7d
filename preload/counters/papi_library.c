#include "counters/papi_library.h"

#include "abi/ascii.h"
#include "abi/record.h"
#include "base/text.h"
#include "counters/descriptors.h"
#include "counters/papi_calls.h"
#include "counters/papi_storage.h"

#include <perfmon/pfmlib.h>
#include <string.h>

enum { PERF_EVENT_COMPONENT = 0, NEWEST_MINOR_VERSION = 15 };

struct papi_functions papi;
static struct tool tool;
static char failure[PAPI_HUGE_STR_LEN];

static bool load(const char *file)
{
    static const char *const names[] = { PAPI_FUNCTIONS(TOOLBOX_NAME) NULL };
    return toolbox_load(&tool, file ? file : PAPI_SONAME, names, &papi);
}

/* PAPI accepts only its own major and minor version, and a site's may differ from our header's.
 * The calls that we make are the same throughout one major version, but its structures grow: only
 * their first few fields may be used. */
static int initialise(void)
{
    int status = papi.PAPI_library_init(PAPI_VER_CURRENT);
    for (int minor = 0; status == PAPI_EINVAL && minor <= NEWEST_MINOR_VERSION; minor++)
        status = papi.PAPI_library_init(
            PAPI_VERSION_NUMBER(PAPI_VERSION_MAJOR(PAPI_VERSION), minor, 0, 0));
    return status < 0 ? status : PAPI_OK;
}

/* Never used twice, as an address or a tid would be: a kept set outlives the thread that built it.
 */
static unsigned long thread_id(void)
{
    static _Atomic unsigned long latest;
    static _Thread_local unsigned long id;
    if (!id)
        id = ++latest;
    return id;
}

/* PAPI_read looks sets up without a lock, in a table that moves when it grows. */
static void grow_set_table(void)
{
    int sets[MAX_LIVE_EVENT_SETS + 1], count = 0;
    for (; count <= MAX_LIVE_EVENT_SETS; count++) {
        sets[count] = PAPI_NULL;
        if (papi.PAPI_create_eventset(&sets[count]) != PAPI_OK)
            break;
    }
    while (count--)
        papi.PAPI_destroy_eventset(&sets[count]);
}

static const char *start_locked(void)
{
    /* These load GPU libraries when an event name is unknown, or count other things than us. */
    static const char *const unwanted[] = {
        "perf_event_uncore", "rocm", "rocm_smi", "cuda", "nvml", "sde", "sysdetect"
    };
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        papi.PAPI_disable_component_by_name(unwanted[i]);

    int status = initialise();
    if (status == PAPI_OK)
        status = papi.PAPI_thread_init(thread_id);
    if (status != PAPI_OK)
        return status == PAPI_EINVAL ? "its major version is not the one tacho was built for"
                                     : "it failed to initialise";
    const PAPI_component_info_t *component = papi.PAPI_get_component_info(PERF_EVENT_COMPONENT);
    if (!component || component->disabled)
        return component ? component->disabled_reason : "it has no perf_event component";
    grow_set_table();
    return NULL;
}

const char *papi_start(const char *file)
{
    if (!load(file))
        return tool.failure;
    if (!papi_calls_supervise(&tool))
        return "its system calls cannot be kept away from the program's descriptors";
    papi_storage_provide(&tool);
    if (!toolbox_lock())
        return "it is busy";
    const char *reason = start_locked();
    if (reason)
        text_append(failure, sizeof failure, reason);
    toolbox_unlock();
    return reason ? failure : NULL;
}

int papi_libpfm_version(void)
{
    int (*get_version)(void) = tool.handle ? toolbox_symbol(&tool, "pfm_get_version") : NULL;
    return get_version ? get_version() : 0;
}

const char *papi_core_pmu(void)
{
    __typeof__(pfm_get_pmu_info) *get_info = toolbox_symbol(&tool, "pfm_get_pmu_info");
    const char *found = "";
    /* A newer libpfm knows more PMUs than our header does. */
    for (int id = 0; get_info && id < 4 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t info = { .size = sizeof info };
        if (get_info((pfm_pmu_t)id, &info) != PFM_SUCCESS || !info.is_present ||
            info.type != PFM_PMU_TYPE_CORE)
            continue;
        /* Intel's architectural subset and efficiency cores stand beside the real thing. */
        if (!found[0] || !strcmp(found, "ix86arch") || strstr(found, "_grt"))
            found = info.name;
    }
    return found;
}

/* PAPI 7.2 crashes on a preset that has qualifiers; 7.0 knows none. */
static bool is_qualified_preset(const char *name)
{
    for (const char *prefix = "PAPI_"; *prefix; prefix++, name++)
        if (ascii_upper(*name) != *prefix)
            return false;
    return strchr(name, ':');
}

bool papi_find_event(const char *name, int *code)
{
    return !is_qualified_preset(name) && papi.PAPI_event_name_to_code(name, code) == PAPI_OK;
}

int papi_add_proven(int set, const char *name, int *code)
{
    long long counts[RECORD_MAX_EVENTS];
    if (!papi_find_event(name, code))
        return PAPI_ENOEVNT;
    int status = papi.PAPI_add_event(set, *code);
    if (status != PAPI_OK)
        return status == PAPI_ENOEVNT ? PAPI_ENOSUPP : status;
    status = papi.PAPI_start(set);
    if (status == PAPI_OK)
        status = papi.PAPI_stop(set, counts);
    if (status != PAPI_OK)
        papi.PAPI_remove_event(set, *code);
    return status;
}

void papi_discard(int *set)
{
    papi_calls_feign(&(struct handle_list){ 0 });
    papi.PAPI_stop(*set, NULL);
    papi_calls_feign(NULL);
    papi.PAPI_cleanup_eventset(*set);
    papi.PAPI_destroy_eventset(set);
}

const char *papi_explain(int status)
{
    switch (status) {
    case PAPI_ENOEVNT:
        return "PAPI knows no such event on this CPU";
    case PAPI_ENOSUPP:
        return "this machine has no counter for it";
    case PAPI_EPERM:
        return "it needs perf_event_paranoid 1 or lower, or CAP_PERFMON";
    case PAPI_EINVAL:
    case PAPI_ECNFLCT:
    case PAPI_ECOUNT:
        return descriptors_ran_out() ? "no descriptor is left for it; raise ulimit -n"
                                     : "no counter is left for it";
    default:
        return papi.PAPI_strerror(status);
    }
}
