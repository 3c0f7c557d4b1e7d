/* Functions that must not be hooked, whatever their code looks like. */
#ifndef TACHO_HOOK_REFUSALS_H
#define TACHO_HOOK_REFUSALS_H

#include "hook/symbols.h"

/* Returns NULL or the reason. The name has no version. */
const char *refusal_for(const struct symbol_file *file, const char *name);

#endif
