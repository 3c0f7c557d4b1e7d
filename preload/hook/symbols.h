/* The functions that an ELF file defines, from .symtab and .dynsym. Hides libelf.
 * Except for symbols_load, call these with the toolbox locked. */
#ifndef TACHO_HOOK_SYMBOLS_H
#define TACHO_HOOK_SYMBOLS_H

#include "base/module.h"

struct symbol {
    const char *name;  /* valid until the file is closed; may end in "@VERSION" */
    uintptr_t address; /* before relocation */
    size_t size;
    bool is_defined, is_ifunc;
};

struct symbol_file {
    struct Elf *elf;
    const uint8_t *image;
    size_t image_bytes;
    bool is_go, is_loader;
};

/* Returns NULL or why libelf cannot be used. */
const char *symbols_load(void);

/* Returns NULL or why not. No descriptor stays open. */
const char *symbols_open(const char *path, struct symbol_file *file);
void symbols_close(struct symbol_file *file);

/* A file can be replaced on disk while its old contents stay loaded. */
bool symbols_describe(const struct symbol_file *file, const struct module *module);

/* Visits each function, defined or imported, once for each table that has it. */
void symbols_each(const struct symbol_file *file, void (*visit)(const struct symbol *, void *),
                  void *context);

/* The file's executable segment that holds the address, as mapped for reading, or an empty span.
 * *mapped is where the address lies in it. */
struct span symbols_code_at(const struct symbol_file *file, uintptr_t address, uintptr_t *mapped);

/* The length of a name without its version or the suffix of a compiler's clone of it. */
size_t symbol_base_length(const char *name);

#endif
