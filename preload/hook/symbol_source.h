/* The files that name a module's functions: its own, and a separate debug file if it is stripped.
 */
#ifndef TACHO_HOOK_SYMBOL_SOURCE_H
#define TACHO_HOOK_SYMBOL_SOURCE_H

#include "loader/elf_file.h"

struct symbol_source {
    struct elf_file file;
    struct elf_file debug_file; /* zeroed unless one is open */
    bool is_stripped;           /* known once symbol_source_complete has been called */
};

/* With the module's own file open, opens its debug file if it needs and has one. */
void symbol_source_complete(struct symbol_source *source, const char *path);

void symbol_source_each_function(const struct symbol_source *source, symbol_visitor *visit,
                                 void *context);
void symbol_source_close(struct symbol_source *source);

#endif
