/* What an address stands for in the source. All text is valid UTF-8, and NULL if unknown. */
#ifndef TACHO_SYMBOLS_SOURCE_PLACE_H
#define TACHO_SYMBOLS_SOURCE_PLACE_H

#include "util/list.h"

#include <stdint.h>

struct source_position {
    const char *file;
    int line;
};

struct source_frame {
    struct source_position at; /* the address itself, or the call of the next frame */
    /* The rest is only for a function that was inlined. */
    const char *name, *display_name;
    struct source_position defined;
};

struct source_place {
    uint64_t address;
    const char *import;               /* the symbol that a call which ends here asks for */
    LIST(struct source_frame) frames; /* the function that has the code, then those inlined in it */
};

#endif
