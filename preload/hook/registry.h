/* Keeps track of the loaded modules, and has each new one hooked. */
#ifndef TACHO_HOOK_REGISTRY_H
#define TACHO_HOOK_REGISTRY_H

#include <stdbool.h>

/* From process_run: says what is wanted and hooks what is loaded. */
void registry_start(const char *symbols, bool want_blas);

/* Hooks what was loaded since the last call. Cheap when nothing was. */
void registry_refresh(void);

#endif
