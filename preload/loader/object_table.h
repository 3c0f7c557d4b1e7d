/* _dl_find_object for a glibc before 2.35, which has no way to find a module without a lock.
 *
 * We copy the loader's list when it is safe to read: at the start, and inside dlopen. Nothing tells
 * us of dlclose, so each answer about a later library is checked against memory.
 *
 * musl does not tell us of dlopen either, but its dlclose unloads nothing, so its own list serves.
 */
#ifndef TACHO_LOADER_OBJECT_TABLE_H
#define TACHO_LOADER_OBJECT_TABLE_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#ifndef DLFO_EH_SEGMENT_TYPE
struct dl_find_object {
    unsigned long long dlfo_flags;
    void *dlfo_map_start, *dlfo_map_end;
    struct link_map *dlfo_link_map;
    void *dlfo_eh_frame;
    unsigned long long reserved[7];
};
int _dl_find_object(void *address, struct dl_find_object *found);
#endif

/* Lists the modules that the program starts with. */
void object_table_start(void);

/* Inside dlopen, for the library that holds this address. False, and nothing is done, if that is
 * one that the program started with: its initialiser runs outside dlopen. */
bool object_table_update(uintptr_t address);

/* As _dl_find_object. Safe in a signal handler. */
int object_table_find(void *address, struct dl_find_object *found);

/* Describes a library in any namespace. False if its ELF header is not in memory. */
bool object_describe(const struct link_map *library, struct dl_find_object *found);

#endif
