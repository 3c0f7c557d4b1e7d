#include "pmu/papi_library.h"

#include "base/global_lock.h"
#include "base/text.h"
#include "pmu/descriptors.h"
#include "pmu/papi_calls.h"
#include "pmu/papi_guard.h"
#include "pmu/papi_storage.h"
#include "shared/ascii.h"
#include "shared/record.h"

#include <perfmon/pfmlib.h>
#include <string.h>

enum { PERF_EVENT_COMPONENT = 0 };

/* A soname and a version, newest first. The calls, statuses and constants that we use are alike in
 * all of them. Their structures differ, but not up to the last field that we read: a component's
 * disabled_reason, and an event's long_descr. 7.3 is the version in development. */
static const struct release {
    const char *soname;
    int major, minor;
} releases[] = {
    { "libpapi.so.7.3", 7, 3 }, { "libpapi.so.7.2", 7, 2 }, { "libpapi.so.7.1", 7, 1 },
    { "libpapi.so.7.0", 7, 0 }, { "libpapi.so.6.0", 6, 0 }, { "libpapi.so.5.7", 5, 7 },
    { "libpapi.so.5", 5, 6 },
};
enum { RELEASES = sizeof releases / sizeof *releases, NEWEST_MINOR_VERSION = 15 };

struct papi_functions papi;
static struct papi_functions unguarded;
static struct isolated_library library;
static char failure[PAPI_HUGE_STR_LEN];
static bool names_need_one_thread, has_threads;

static bool load_file(const char *file)
{
    static const char *const names[] = { PAPI_FUNCTIONS(FUNCTION_NAME) NULL };
    library = (struct isolated_library){ 0 };
    return namespace_load(&library, file, names, &unguarded);
}

/* Keeps the first failure of a file that exists, which the loader calls by its path. */
static bool load_soname(const char *soname)
{
    if (load_file(soname))
        return true;
    if (!failure[0] && !text_begins_with(library.failure, soname))
        text_append(failure, sizeof failure, library.failure);
    return false;
}

/* The loader searches as it does for a library that we need, so our run path counts. */
static bool load_any(void)
{
    bool loaded = load_soname(PAPI_SONAME);
    for (int i = 0; !loaded && i < RELEASES; i++)
        loaded = !text_is(releases[i].soname, PAPI_SONAME) && load_soname(releases[i].soname);
    return loaded || load_soname("libpapi.so");
}

/* Returns NULL or why it failed. */
static const char *load(const char *file)
{
    if (file)
        return load_file(file) ? NULL : library.failure;
    if (!load_any())
        return failure[0] ? failure : "no version of libpapi.so is on the library path";
    failure[0] = '\0';
    return NULL;
}

static int call(void (*function)(void), long a, long b, long c)
{
    if (papi_guard_failure())
        return PAPI_EBUG;
    return papi_guard_call((papi_fn *)function, a, b, c);
}

/* On our architectures, integers and pointers are passed alike, and spare ones do no harm. */
#define DEFINE_GUARDED(name)                                  \
    static int guarded_##name(long a, long b, long c)         \
    {                                                         \
        return call((void (*)(void))unguarded.name, a, b, c); \
    }
#define USE_GUARDED(name) papi.name = (__typeof__(papi.name))(void (*)(void))guarded_##name;

PAPI_GUARDED_FUNCTIONS(DEFINE_GUARDED)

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

/* PAPI 5 keeps a lock when an event's mask is unknown, and the next lookup then spins for ever. But
 * PAPI takes no lock until it is told of threads, so we tell it only when the names are settled. */
static int register_thread(void)
{
    int status = has_threads ? PAPI_OK : papi.PAPI_thread_init(thread_id);
    has_threads = status == PAPI_OK;
    return has_threads ? guarded_PAPI_register_thread(0, 0, 0) : status;
}

/* The appio component counts each thread's reads, even while it is disabled, and divides by zero
 * when that count wraps at 32 bits. A read has nothing else to leave behind. Unlike other calls, it
 * goes on after the guard has caught a failure. */
static int read_set(int set, long long *counts)
{
    struct papi_storage before;
    papi_storage_save(&before);
    int status =
        papi_guard_call((papi_fn *)(void (*)(void))unguarded.PAPI_read, set, (long)counts, 0);
    papi_storage_restore(&before);
    return status;
}

static bool guard(void)
{
    if (!papi_guard_install(&library))
        return false;
    papi = unguarded;
    PAPI_GUARDED_FUNCTIONS(USE_GUARDED)
    papi.PAPI_register_thread = register_thread;
    papi.PAPI_read = read_set;
    return true;
}

/* The others would open files, load GPU libraries or contact daemons, in every process. */
static bool keep_only_perf_event(void)
{
    const PAPI_component_info_t *first = papi.PAPI_get_component_info(PERF_EVENT_COMPONENT);
    for (int index = PERF_EVENT_COMPONENT + 1; papi.PAPI_get_component_info(index); index++)
        papi.PAPI_disable_component(index);
    return first && text_is(first->name, "perf_event");
}

/* PAPI accepts only its own major and minor version, and tells it only afterwards. Returns that
 * version, or a negative status. */
static int initialise(void)
{
    int result = PAPI_EINVAL;
    for (int i = 0; result == PAPI_EINVAL && i < RELEASES; i++)
        result =
            papi.PAPI_library_init(PAPI_VERSION_NUMBER(releases[i].major, releases[i].minor, 0, 0));
    for (int minor = releases->minor + 1; result == PAPI_EINVAL && minor <= NEWEST_MINOR_VERSION;
         minor++)
        result = papi.PAPI_library_init(PAPI_VERSION_NUMBER(releases->major, minor, 0, 0));
    return result;
}

/* The flag that says so lies at another offset in each major version. */
static bool perf_event_is_disabled(void)
{
    int code = PAPI_PRESET_MASK;
    return papi.PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, PERF_EVENT_COMPONENT) == PAPI_ENOCMP;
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
    if (!keep_only_perf_event())
        return "it has no perf_event component";
    int version = initialise();
    papi_calls_end_of_files();
    if (version < 0)
        return version == PAPI_EINVAL ? "its version is not from 5.6 to 7"
                                      : "it failed to initialise";
    names_need_one_thread = PAPI_VERSION_MAJOR(version) < 6;
    if (perf_event_is_disabled()) {
        const char *reason = papi.PAPI_get_component_info(PERF_EVENT_COMPONENT)->disabled_reason;
        return reason[0] ? reason : "its perf_event component did not start";
    }
    grow_set_table();
    return NULL;
}

const char *papi_start(const char *file)
{
    const char *reason = load(file);
    if (reason)
        return reason;
    if (!guard())
        return "it cannot be kept from ending the program";
    if (!papi_calls_supervise(&library))
        return "its system calls cannot be kept away from the program's descriptors";
    if (!papi_storage_provide(&library))
        return "it has too many thread-local variables; use a build with fewer components";
    if (!global_lock())
        return "it is busy";
    reason = start_locked();
    if (papi_guard_failure())
        reason = papi_guard_failure();
    if (reason)
        text_append(failure, sizeof failure, reason);
    global_unlock();
    return reason ? failure : NULL;
}

/* PAPI says why it disabled a component only in words. */
enum note_cause papi_cause_of(const char *reason)
{
    if (strstr(reason, "ulimit"))
        return CAUSE_RESOURCE_LIMIT;
    if (strstr(reason, "paranoid"))
        return CAUSE_PARANOID_LEVEL;
    return strstr(reason, "libpfm4") || strstr(reason, "default PMU") ? CAUSE_UNKNOWN_CPU
                                                                      : CAUSE_UNSPECIFIED;
}

int papi_libpfm_version(void)
{
    int (*get_version)(void) =
        library.handle ? namespace_symbol(&library, "pfm_get_version") : NULL;
    return get_version ? get_version() : 0;
}

const char *papi_core_pmu(void)
{
    __typeof__(pfm_get_pmu_info) *get_info = namespace_symbol(&library, "pfm_get_pmu_info");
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
    if (names_need_one_thread && has_threads)
        return false;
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
    papi_calls_defer(&(struct handle_list){ 0 });
    papi.PAPI_stop(*set, NULL);
    papi_calls_defer(NULL);
    papi.PAPI_cleanup_eventset(*set);
    papi.PAPI_destroy_eventset(set);
}

const char *papi_explain(int status)
{
    if (papi_guard_failure())
        return papi_guard_failure();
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
