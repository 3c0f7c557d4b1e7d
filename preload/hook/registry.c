#include "hook/registry.h"

#include "base/global_lock.h"
#include "base/text.h"
#include "environment/settings.h"
#include "hook/installer.h"
#include "regions/patterns.h"
#include "runtime/process.h"
#include "shared/ascii.h"
#include "shared/debug_files.h"
#include "store/activity.h"
#include "store/modules_seen.h"
#include "store/store.h"

#include <sys/auxv.h>

enum { MAX_MODULES = 2048 };

struct known_module {
    const void *segments;
    uint32_t path_hash;
    bool is_present;
    bool has_announced; /* its _init has called us, which it does once each time it is loaded */
    struct installation installation;
};

/* Changed only at the start, and by a thread that is inside dlopen. */
static struct known_module *known;
static unsigned known_count;
static bool wants_blas;

static uint32_t hash_of(const char *path)
{
    return ascii_hash(ASCII_HASH_START, path, text_length(path));
}

static struct known_module *find_known(const struct module *module)
{
    for (struct known_module *entry = known; entry < known + known_count; entry++)
        if (entry->segments == module->segments && entry->path_hash == hash_of(module->path) &&
            (entry->installation.stamp == NO_STAMP ||
             entry->installation.stamp == module_read_stamp(module)))
            return entry;
    return NULL;
}

static const char *file_of(const struct module *module)
{
    return module->is_program ? modules_program_file() : module->path;
}

static bool is_of_interest(const struct module *module)
{
    struct span extent = module_extent(module);
    if (span_has(extent, (uintptr_t)&known) || span_has(extent, getauxval(AT_SYSINFO_EHDR)))
        return false;
    return patterns_exist() ||
           !(text_after(module->path, "/libc.so") || text_after(module->path, "/ld-linux"));
}

/* A library with no _init is noticed only when a later one is loaded, and may be in use by then. */
static bool has_init(const struct module *module)
{
    return module_dynamic_entry((const ElfW(Dyn) *)module_segment(module, PT_DYNAMIC).start,
                                DT_INIT);
}

static void visit_module(const struct module *module, void *is_start)
{
    struct known_module *entry = find_known(module);
    if (!entry && known_count < MAX_MODULES) {
        entry = &known[known_count++];
        *entry = (struct known_module){ .segments = module->segments,
                                        .path_hash = hash_of(module->path) };
        if (is_of_interest(module))
            entry->installation = installer_hook(module, file_of(module), wants_blas,
                                                 !*(bool *)is_start && !has_init(module));
    }
    if (entry)
        entry->is_present = true;
}

static void forget_unloaded(void)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < known_count; i++)
        if (known[i].is_present)
            known[kept++] = known[i];
        else
            installation_free(&known[i].installation);
    known_count = kept;
}

static void hook_new_modules(void *is_start)
{
    if (!global_lock())
        return;
    for (unsigned i = 0; i < known_count; i++)
        known[i].is_present = false;
    module_each(visit_module, is_start);
    forget_unloaded();
    global_unlock();
}

void registry_start(const char *symbols, bool want_blas)
{
    const char *failure = patterns_set(symbols);
    wants_blas = want_blas;
    if (!failure && !patterns_exist() && !wants_blas)
        return;
    if (patterns_exist())
        debug_files_read_setting(settings.environment);
    known = failure ? NULL : memory_map(MAX_MODULES * sizeof *known);
    if (known)
        hook_new_modules(&(bool){ true });
    else
        store_note(NOTE_NO_HOOKS, 0, NULL, failure ? failure : MEMORY_SHORTAGE);
}

/* Modules that were loaded at the start are known and have not announced themselves, so they never
 * lead to a walk of the loader's list, which another thread could be changing by then. */
void registry_library_loaded(uintptr_t address)
{
    struct module module;
    if (!is_recording() || !known || !module_containing(address, &module))
        return;
    struct known_module *entry = find_known(&module);
    if (entry && entry->has_announced && entry->installation.stamp == NO_STAMP) {
        entry->segments = NULL; /* loaded afresh from a file of the same name */
        entry = NULL;
    }
    if (!entry) {
        process_run(hook_new_modules, &(bool){ false });
        entry = find_known(&module);
    }
    if (entry)
        entry->has_announced = true;
}

bool registry_is_affected_by(const struct memory_change *change)
{
    for (unsigned i = 0; change->kind != CHANGE_WISH && i < known_count; i++)
        if (known[i].installation.count && spans_overlap(known[i].installation.code, change->pages))
            return true;
    return false;
}

static bool undo_hooks(struct span span, const char *reason)
{
    bool are_out = true;
    for (unsigned i = 0; i < known_count; i++)
        are_out &= installation_undo(&known[i].installation, span, reason);
    return are_out;
}

void registry_prepare_for(const struct memory_change *change)
{
    if (change->kind != CHANGE_WISH)
        undo_hooks(change->pages, "the program changed the code");
}

bool registry_restore(uintptr_t address)
{
    struct span instruction = { address, address + 1 };
    return !memory_is_changing(span_pages(instruction)) &&
           undo_hooks(instruction, "the program handled a fault in the first instructions");
}

void registry_bypass(bool bypasses)
{
    for (unsigned i = 0; i < known_count; i++)
        installation_bypass(&known[i].installation, bypasses);
}

void registry_vacate(struct span pages)
{
    for (struct known_module *entry = known; entry < known + known_count; entry++) {
        struct installation *installation = &entry->installation;
        if (!spans_overlap(installation_pages(installation), pages))
            continue;
        installation_undo(installation, installation->code,
                          "the program needed the addresses that tacho had used");
        *installation = (struct installation){ .stamp = installation->stamp };
    }
}
