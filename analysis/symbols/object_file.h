/* A program or library on this machine with its separate debug file, opened through libdw. */
#ifndef TACHO_SYMBOLS_OBJECT_FILE_H
#define TACHO_SYMBOLS_OBJECT_FILE_H

#include "symbols/code_origin.h"
#include "symbols/code_symbol.h"

#include <elfutils/libdwfl.h>

enum file_state { FILE_USABLE, FILE_MISSING, FILE_CHANGED };

struct object_file {
    Dwfl *session;
    Dwfl_Module *module;
    Elf *elf;
    uint64_t modified_ns;
    bool has_sought_debug_file, is_slow_to_unpack;
};

/* Opens it only if it is the file that ran. The structure must not move until it is closed. */
enum file_state object_file_open(struct object_file *file, const struct code_origin *origin);
void object_file_close(struct object_file *file);

void object_file_add_symbols(struct object_file *file, code_symbols *symbols);

/* The slots that the loader fills with the address of a symbol, each under that symbol's name. */
void object_file_add_imports(struct object_file *file, code_symbols *imports);

/* NULL without debug information, or if it would take seconds to decompress. */
Dwarf *object_file_dwarf(struct object_file *file);

#endif
