/* Functions that must not be hooked, whatever their code looks like. */
#ifndef TACHO_HOOK_REFUSALS_H
#define TACHO_HOOK_REFUSALS_H

#include "loader/module.h"

/* Each returns NULL or the reason. */
const char *refusal_for_module(const struct module *module);
const char *refusal_for_symbol(const char *symbol);

#endif
