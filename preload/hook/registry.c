#include "hook/registry.h"

#include "abi/ascii.h"
#include "arch/detour.h"
#include "base/startup.h"
#include "base/toolbox.h"
#include "hook/blas_scent.h"
#include "hook/installer.h"
#include "hook/patterns.h"
#include "hook/symbols.h"
#include "runtime/activity.h"
#include "runtime/process.h"
#include "runtime/thread_state.h"
#include "store/store.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

enum { MAX_MODULES = 2048 };

struct known_module {
    const void *segments;
    uint32_t path_hash;
    bool present;
    struct installation installation;
};

struct scan {
    bool tools_ready, needs_tools, postponed;
    unsigned long long loads;
};

static struct known_module known[MAX_MODULES];
static unsigned known_count;
static bool has_patterns, wants_blas, tools_loaded;
static _Atomic unsigned long long loads_seen;

static uint32_t hash_of(const char *path)
{
    return ascii_hash(ASCII_HASH_START, path, strlen(path));
}

static struct known_module *find_known(const struct module *module)
{
    uint32_t hash = hash_of(module->path);
    for (unsigned i = 0; i < known_count; i++)
        if (known[i].segments == module->segments && known[i].path_hash == hash &&
            installation_is_intact(&known[i].installation, module))
            return &known[i];
    return NULL;
}

/* Started as "ld.so PROGRAM", /proc/self/exe is the loader. */
static const char *program_path(void)
{
    return getauxval(AT_BASE) ? "/proc/self/exe" : startup_arguments()[0];
}

static bool is_of_interest(const struct module *module)
{
    struct span extent = module_extent(module);
    if (span_has(extent, (uintptr_t)known) || span_has(extent, getauxval(AT_SYSINFO_EHDR)))
        return false;
    bool is_system = strstr(module->path, "/libc.so") || strstr(module->path, "/ld-linux");
    return has_patterns || (!is_system && blas_scent_in(module->path));
}

/* The loader holds a lock during this call, so the module cannot be unmapped. */
static int visit_module(struct dl_phdr_info *info, size_t size, void *context)
{
    struct scan *scan = context;
    struct dl_find_object relocated;
    bool is_program = !info->dlpi_name[0];
    struct module module = { is_program ? program_path() : info->dlpi_name, info->dlpi_addr,
                             info->dlpi_phdr, info->dlpi_phnum, is_program };
    struct known_module *entry = find_known(&module);

    (void)size;
    scan->loads = info->dlpi_adds;
    if (entry) {
        entry->present = true;
    } else if (_dl_find_object((void *)module_extent(&module).start, &relocated)) {
        scan->postponed = true; /* another thread is still loading it */
    } else if (known_count < MAX_MODULES) {
        bool wanted = is_of_interest(&module);
        scan->needs_tools |= wanted && !scan->tools_ready;
        if (wanted && !scan->tools_ready)
            return 0;
        known[known_count++] = (struct known_module){ module.segments, hash_of(module.path), true,
                                                      wanted ? installer_hook(&module, wants_blas)
                                                             : (struct installation){ 0 } };
    }
    return 0;
}

static void forget_unloaded(void)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < known_count; i++)
        if (known[i].present)
            known[kept++] = known[i];
        else
            installation_free(&known[i].installation);
    known_count = kept;
}

/* Returns whether a module is waiting for the tools. */
static bool scan_modules(void)
{
    struct scan scan = { .tools_ready = tools_loaded };
    if (!toolbox_lock())
        return false;
    for (unsigned i = 0; i < known_count; i++)
        known[i].present = false;
    dl_iterate_phdr(visit_module, &scan);
    forget_unloaded();
    toolbox_unlock();
    loads_seen = scan.postponed ? 0 : scan.loads;
    return scan.needs_tools;
}

static void hook_new_modules(void *unused)
{
    (void)unused;
    if (!scan_modules())
        return;
    const char *failure = detour_prepare();
    failure = failure ? failure : symbols_load();
    if (failure) {
        store_note(NOTE_NO_HOOKS, 0, NULL, failure);
        has_patterns = wants_blas = false;
        return;
    }
    tools_loaded = true;
    scan_modules();
}

void registry_start(const char *symbols, bool want_blas)
{
    has_patterns = patterns_set(symbols);
    wants_blas = want_blas;
    if (has_patterns || wants_blas)
        hook_new_modules(NULL);
}

static int read_load_count(struct dl_phdr_info *info, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = info->dlpi_adds;
    return 1;
}

void registry_refresh(void)
{
    unsigned long long loads = 0;
    if (!is_recording() || (!has_patterns && !wants_blas))
        return;
    struct thread *visible = current_thread;
    current_thread = NULL;
    dl_iterate_phdr(read_load_count, &loads);
    current_thread = visible;
    if (loads != loads_seen)
        process_run(hook_new_modules, NULL);
}
