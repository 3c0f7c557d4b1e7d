/* An executable or library as it lies in memory. */
#ifndef TACHO_BASE_MODULE_H
#define TACHO_BASE_MODULE_H

#include "base/memory.h"

#include <link.h>

struct module {
    const char *path;
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    unsigned segment_count;
    bool is_program;
};

/* The loaded module that holds the address. Safe in a signal handler, for an address that the
 * calling thread is running at. */
bool module_containing(uintptr_t address, struct module *module);

/* Its first segment of this type, or an empty span. */
struct span module_segment(const struct module *module, uint32_t type);

/* A value from a dynamic section, or 0. */
uintptr_t module_dynamic_entry(const ElfW(Dyn) * table, ElfW(Sxword) tag);

struct span module_extent(const struct module *module);

/* The readable, executable segment that holds the address, or an empty span. */
struct span module_code_at(const struct module *module, uintptr_t address);

/* Opens its code for writing, or closes it again. The code stays executable throughout. */
bool module_set_writable(const struct module *module, bool writable);

#endif
