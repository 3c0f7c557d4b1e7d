#include "hook/installer.h"

#include "base/syscall.h"
#include "base/text.h"
#include "hook/candidates.h"
#include "hook/hook.h"
#include "hook/patterns.h"
#include "runtime/region_names.h"

#include <sys/mman.h>

struct hook_with_thunk {
    _Alignas(16) uint8_t thunk[DETOUR_THUNK_BYTES];
    struct hook hook;
};

static uint16_t code_at(uintptr_t address)
{
    uint16_t code;
    __builtin_memcpy(&code, (const void *)address, sizeof code);
    return code;
}

static const char *build(struct candidate *candidate, const struct module *module,
                         struct hook_with_thunk *built)
{
    int32_t region = region_named(candidate->name, candidate->name_length, candidate->blas.routine);
    if (region < 0)
        return TOO_MANY_HOOKS;
    built->hook = (struct hook){
        .original = detour_write_thunk(&candidate->detour, built->thunk, &built->hook),
        .region = (uint32_t)region,
        .asked_for = candidate_next_pattern(candidate->patterns, NO_PATTERN) != NO_PATTERN,
        .blas = candidate->blas,
        .library = module_extent(module),
    };
    return built->hook.original ? NULL : "its first instructions refer to something too far away";
}

/* Every plan is made before any patch, which would hide the jumps that a later plan must see. */
static unsigned plan_all(struct candidates *candidates, const struct module *module)
{
    unsigned planned = 0;
    for (unsigned i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->at[i];
        if (!candidate->refusal)
            candidate->refusal =
                detour_plan(module_code_at(module, candidate->address), candidate->address,
                            candidate->size, &candidate->detour);
        planned += !candidate->refusal;
    }
    return planned;
}

static void patch_all(struct candidates *candidates, const struct module *module,
                      struct installation *installation)
{
    struct hook_with_thunk *hooks = installation->memory;
    for (unsigned i = 0; i < candidates->count; i++)
        if (!candidates->at[i].refusal)
            candidates->at[i].refusal = hooks ? build(&candidates->at[i], module, &hooks[i])
                                              : "there is no free memory near its library";
    if (!hooks)
        return;
    bool writable = !sys_call(SYS_mprotect, hooks, installation->bytes, PROT_READ | PROT_EXEC) &&
                    module_set_writable(module, true);
    for (unsigned i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->at[i];
        if (candidate->refusal)
            continue;
        if (!writable) {
            candidate->refusal = "this system does not allow its code to be patched";
        } else if (!detour_install(&candidate->detour, hooks[i].thunk)) {
            candidate->refusal = "the only room for a jump is taken by its neighbour's hook";
        } else {
            installation->witness = candidate->address;
            installation->witness_code = code_at(candidate->address);
        }
    }
    module_set_writable(module, false);
}

static void note_outcome(const struct candidate *candidate)
{
    char name[MAX_SYMBOL_LENGTH + 1];
    int pattern = candidate_next_pattern(candidate->patterns, NO_PATTERN);

    name[0] = '\0';
    text_append(name, candidate->name_length + 1, candidate->name);
    if (pattern == NO_PATTERN && candidate->refusal)
        pattern_note_refused(NO_PATTERN, name, candidate->refusal);
    for (; pattern != NO_PATTERN; pattern = candidate_next_pattern(candidate->patterns, pattern)) {
        if (candidate->refusal)
            pattern_note_refused(pattern, name, candidate->refusal);
        else if (candidate_next_pattern(candidate->naming_patterns, pattern - 1) == pattern)
            pattern_note_hooked(pattern);
        else
            pattern_note_alias(pattern, name);
    }
}

struct installation installer_hook(const struct module *module, bool want_blas)
{
    struct installation installation = { 0 };
    struct candidates candidates;
    struct symbol_file file;

    if (symbols_open(module->path, &file))
        return installation;
    if (module->is_program)
        candidates_learn_imports(&file);
    if (symbols_describe(&file, module) &&
        candidates_collect(&file, module, want_blas, &candidates)) {
        if (plan_all(&candidates, module)) {
            installation.bytes = candidates.count * sizeof(struct hook_with_thunk);
            installation.memory = detour_allocate_near(module_extent(module), installation.bytes);
            patch_all(&candidates, module, &installation);
        }
        for (unsigned i = 0; i < candidates.count; i++)
            note_outcome(&candidates.at[i]);
        candidates_free(&candidates);
    }
    symbols_close(&file);
    return installation;
}

bool installation_is_intact(const struct installation *installation, const struct module *module)
{
    return !installation->witness || (module_code_at(module, installation->witness).end &&
                                      code_at(installation->witness) == installation->witness_code);
}

void installation_free(struct installation *installation)
{
    if (installation->memory)
        memory_unmap(installation->memory, installation->bytes);
    *installation = (struct installation){ 0 };
}
