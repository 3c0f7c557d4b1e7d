/* Hooks the wanted functions of one module. */
#ifndef TACHO_HOOK_INSTALLER_H
#define TACHO_HOOK_INSTALLER_H

#include "base/module.h"

/* Zero bytes if nothing was hooked. */
struct installation {
    void *memory; /* the hooks and their thunks */
    size_t bytes;
    uintptr_t witness; /* a patched entry: it reverts if the module is unloaded and loaded again */
    uint16_t witness_code;
};

/* With libelf and the decoder loaded, and the toolbox locked. */
struct installation installer_hook(const struct module *module, bool want_blas);

bool installation_is_intact(const struct installation *installation, const struct module *module);
void installation_free(struct installation *installation);

#endif
