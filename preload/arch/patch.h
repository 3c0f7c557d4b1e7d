/* Changing a few bytes of the program's code. arch/x86_64/live_patch.h says why other threads may
 * be running it meanwhile. All of this needs the toolbox locked. */
#ifndef TACHO_ARCH_PATCH_H
#define TACHO_ARCH_PATCH_H

#include "base/mappings.h"

enum { PATCH_BYTES = 5 };

struct patch {
    uintptr_t address;
    uint8_t length; /* 0 where there is no patch */
    uint8_t bytes[PATCH_BYTES], replaced[PATCH_BYTES];
};

/* Makes the code writable, until patch_close. It lies in the mapping, which the kernel has just
 * described. False if that is shared, or if the system forbids it. */
bool patch_open(struct span code, const struct mapping *mapping);

/* A child calls this too, since a thread of its parent may have had code open. */
void patch_close(void);

/* In open code. False, with nothing changed, unless it holds the bytes to be replaced. */
bool patch_write(const struct patch *patch);

bool patch_is_in_place(const struct patch *patch);

/* Puts the program's bytes back, if ours are still there. It opens what it needs of `code`, however
 * that is protected by now, and leaves it open for the next. */
void patch_undo(const struct patch *patch, struct span code);

#endif
