/* Hooks the wanted functions of one module. */
#ifndef TACHO_HOOK_INSTALLER_H
#define TACHO_HOOK_INSTALLER_H

#include "loader/module.h"

/* Zero bytes if nothing was hooked. */
struct installation {
    void *memory; /* the hooks and their thunks */
    size_t bytes;
    unsigned count;
    struct span code; /* the module's */
    uint32_t stamp;   /* likewise */
};

static inline struct span installation_pages(const struct installation *installation)
{
    uintptr_t start = (uintptr_t)installation->memory;
    return (struct span){ start, start + installation->bytes };
}

/* With the global lock. path is the file that the module was loaded from. */
struct installation installer_hook(const struct module *module, const char *path, bool want_blas,
                                   bool may_be_running);

/* With the global lock: takes out the hooks that have moved any code in the span, and notes why.
 * Returns whether all of those are out. */
bool installation_undo(const struct installation *installation, struct span span,
                       const char *reason);

/* With the global lock: leads the calls that regions/tiny_calls.h has chosen past their hooks, or
 * all through them again. */
void installation_bypass(const struct installation *installation, bool bypasses);

/* Only once the module has been unloaded: until then a thread may be in a thunk. */
void installation_free(struct installation *installation);

#endif
