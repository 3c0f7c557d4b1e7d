/* Where the functions of a shared library begin, once it is loaded. */
#ifndef TACHO_TESTS_LIBRARY_ENTRIES_H
#define TACHO_TESTS_LIBRARY_ENTRIES_H

#include "base/memory.h"
#include "util/list.h"

struct library {
    struct span whole, text;
    LIST(struct span) functions; /* by address, each once */
};

/* From its symbols, and from its unwind table, which also has the functions that IFUNCs choose
 * among and those that were stripped. False if it cannot be loaded. */
bool library_load(struct library *library, const char *soname);

#endif
