/* An executable or library as it lies in memory. */
#ifndef TACHO_HOOK_MODULE_H
#define TACHO_HOOK_MODULE_H

#include "base/memory.h"

#include <link.h>

struct module {
    const char *path;
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    bool is_program;
};

struct span module_extent(const struct module *module);

/* The readable, executable segment that holds the address, or an empty span. */
struct span module_code_at(const struct module *module, uintptr_t address);

/* Opens its code for writing, or closes it again. The code stays executable throughout. */
bool module_set_writable(const struct module *module, bool writable);

#endif
