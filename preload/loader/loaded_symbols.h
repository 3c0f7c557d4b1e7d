/* Looks up what loaded modules export, as dlsym would, but with no lock and no allocation.
 *
 * Before glibc 2.34, dlsym is in a library that the program may lack, calls the program's
 * allocator, and gives a function's oldest version. These give its current version. */
#ifndef TACHO_LOADER_LOADED_SYMBOLS_H
#define TACHO_LOADER_LOADED_SYMBOLS_H

#include "loader/symbol.h"

#include <link.h>

/* The symbol in this module alone. Its start is 0 if there is none. */
struct span loaded_symbol_in(const struct link_map *map, const char *name);

/* Whether it exports one of the names. This list, like the next, ends in NULL. */
bool loaded_module_exports(const struct link_map *map, const char *const *names);

/* Whether it has few exports, and half of its functions or more begin with one of the prefixes. */
enum { FEW_EXPORTS = 32 };
bool loaded_module_mostly_exports(const struct link_map *map, const char *const *prefixes);

/* Visits the functions that it exports. */
void loaded_module_each_export(const struct link_map *map, symbol_visitor *visit, void *context);

/* Whether it was linked against the other; whether it imports a function that the other exports. */
bool loaded_module_needs(const struct link_map *map, const struct link_map *other);
bool loaded_module_calls(const struct link_map *map, const struct link_map *other);

/* The rest walk the loader's list, so no other thread may be unloading a library. Each gives NULL
 * if no module has the symbol. */
const struct link_map *loaded_symbol_owner(const char *name);
void *loaded_symbol(const char *name);

/* The first definition that comes after our own module. */
void *loaded_symbol_after_us(const char *name);

#endif
