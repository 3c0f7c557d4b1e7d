/* A real program or library, mapped but not run: where its functions begin, and every address in
 * its code that anything in it can lead to. This shares no analysis with the hook planner. */
#ifndef TACHO_TESTS_LIBRARY_ENTRIES_H
#define TACHO_TESTS_LIBRARY_ENTRIES_H

#include "base/bitmap.h"
#include "loader/elf_file.h"
#include "util/list.h"

enum way { BY_BRANCH, BY_CALL, BY_TABLE, BY_POINTER, BY_EXCEPTION, WAYS };

struct library {
    struct elf_file file;
    struct module image;
    LIST(struct span) functions; /* by address, each once */
    struct bitmap landings;
    struct bitmap callable; /* named, called or pointed to, unlike a cold part */
    size_t landings_by[WAYS];
};

/* The functions come from its symbols and from its unwind table, which also has those that IFUNCs
 * choose among and those that were stripped. False if it cannot be read. */
bool library_open(struct library *library, const char *path);
void library_close(struct library *library);

#endif
