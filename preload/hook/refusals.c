#include "hook/refusals.h"

#include "loader/managed_runtime.h"
#include "shared/source_name.h"

#include <string.h>

#define JUMPED_TO "it is jumped to, not called"

struct refusal {
    const char *reason;
    const char *names[13]; /* without leading underscores; a final * stands for any ending */
};

static const struct refusal refusals[] = {
    { "it returns twice",
      { "setjmp", "sigsetjmp", "savectx", "vfork", "libc_vfork", "getcontext", "swapcontext" } },
    { "it acts on its caller's address",
      { "dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "backtrace", "mcount",
        "fentry__", "dl_mcount*", "Unwind_*", "morestack*", "libc_dlopen_mode" } },
    { JUMPED_TO, { "restore_rt", "start_context", "x86_indirect_thunk*", "x86_return_thunk*" } },
};

const char *refusal_for_module(const struct module *module)
{
    if (strstr(module->path, "/ld-linux") || strstr(module->path, "/ld-2."))
        return "it belongs to the dynamic loader";
    return go_runtime_in(module)
               ? "it is in a Go program, whose runtime walks and moves its own stacks"
               : NULL;
}

static bool matches(const char *listed, const char *name, size_t name_length)
{
    size_t length = strcspn(listed, "*");
    return !strncmp(listed, name, length) && (listed[length] || length == name_length);
}

const char *refusal_for_symbol(const char *symbol)
{
    struct symbol_stem stem = symbol_stem_of(symbol);
    if (stem.piece == PIECE_COLD || matches("_start", stem.text, stem.length))
        return JUMPED_TO;
    size_t underscores = strspn(stem.text, "_");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        for (const char *const *listed = refusals[i].names; *listed; listed++)
            if (matches(*listed, stem.text + underscores, stem.length - underscores))
                return refusals[i].reason;
    return NULL;
}
