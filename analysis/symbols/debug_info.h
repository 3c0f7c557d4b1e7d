/* What DWARF says of an address: its function, its line, and the functions that are inlined there.
 *
 * libdw searches a whole unit for each address. Addresses come in order, so the units that were
 * used last are indexed instead. */
#ifndef TACHO_SYMBOLS_DEBUG_INFO_H
#define TACHO_SYMBOLS_DEBUG_INFO_H

#include "symbols/source_place.h"
#include "util/text_pool.h"

#include <elfutils/libdw.h>

struct debug_info;

/* The DWARF may be NULL, and then nothing is known. Texts go to the pool. */
struct debug_info *debug_info_open(Dwarf *dwarf, struct text_pool *texts);
void debug_info_close(struct debug_info *info);

struct source_function {
    const char *name;               /* its own, without its scope */
    struct source_position defined; /* or else that of the address */
    const char *producer;           /* of its unit */
};

struct source_function debug_info_function_at(struct debug_info *info, Dwarf_Addr address);

/* Adds the frames of the place's address, if it has a line. */
void debug_info_add_frames(struct debug_info *info, struct source_place *place);

#endif
