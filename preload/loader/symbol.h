/* A function in the symbol table of a file or of a loaded module. */
#ifndef TACHO_LOADER_SYMBOL_H
#define TACHO_LOADER_SYMBOL_H

#include "base/span.h"

struct symbol {
    const char *name;  /* valid until the file is closed; may end in "@VERSION" */
    uintptr_t address; /* before relocation */
    size_t size;
    bool is_defined, is_ifunc;
};

typedef void symbol_visitor(const struct symbol *symbol, void *context);

#endif
