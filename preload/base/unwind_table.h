/* Function boundaries from a module's unwind table, which stripping leaves in place. */
#ifndef TACHO_BASE_UNWIND_TABLE_H
#define TACHO_BASE_UNWIND_TABLE_H

#include "base/module.h"

/* The function that holds the address, or an empty span, as for much hand-written assembly. */
struct span unwind_table_function_at(const struct module *module, uintptr_t address);

#endif
