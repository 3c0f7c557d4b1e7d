#include "hook/refusals.h"

#include "base/toolbox.h"

#include <string.h>

struct refusal {
    const char *reason;
    const char *globs[12]; /* matched without leading underscores */
};

static const struct refusal refusals[] = {
    { "it returns twice",
      { "setjmp", "sigsetjmp", "savectx", "vfork", "libc_vfork", "getcontext", "swapcontext" } },
    { "it acts on its caller's address",
      { "dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "backtrace", "mcount",
        "fentry__", "dl_mcount*", "Unwind_*", "morestack*" } },
    { "it is jumped to, not called",
      { "*.cold", "*.cold.*", "restore_rt", "start_context", "x86_*_thunk*" } },
};

const char *refusal_for(const struct symbol_file *file, const char *name)
{
    if (file->is_loader)
        return "it belongs to the dynamic loader";
    if (file->is_go)
        return "it is in a Go program, whose runtime walks and moves its own stacks";
    if (!strcmp(name, "_start"))
        return "it is jumped to, not called";
    name += strspn(name, "_");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        for (const char *const *glob = refusals[i].globs; *glob; glob++)
            if (toolbox_glob_matches(*glob, name))
                return refusals[i].reason;
    return NULL;
}
