/* Keeps track of the loaded modules, and has each new one hooked. */
#ifndef TACHO_HOOK_REGISTRY_H
#define TACHO_HOOK_REGISTRY_H

#include "base/memory_changes.h"

/* From process_run: says what is wanted and hooks what is loaded. */
void registry_start(const char *symbols, bool want_blas);

/* From the _init of the module at this address, before its constructors: hooks all that is new.
 * It takes none of the loader's locks. The one that dlopen holds keeps the loader's list still. */
void registry_library_loaded(uintptr_t address);

/* A quick test, with no lock, of whether registry_prepare_for needs to be called. */
bool registry_is_affected_by(const struct memory_change *change);

/* The rest take hooks out, and need the global lock, if only to undo. */

void registry_prepare_for(const struct memory_change *change);

/* The hook that has moved the instruction at this address. False if it is still there. */
bool registry_restore(uintptr_t address);

/* As installation_bypass, for all of them. */
void registry_bypass(bool bypasses);

/* Those whose thunks lie in these pages, which the caller then unmaps. */
void registry_vacate(struct span pages);

#endif
