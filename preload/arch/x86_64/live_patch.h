/* Replaces single instructions by jumps while other threads may be running them.
 *
 * No thread can be stopped inside an instruction, so replacing exactly one is safe wherever the
 * others are. Its first two bytes first become a jump to itself; then the rest is written; then
 * the first two. Every core is made to drop what it has fetched between these steps. */
#ifndef TACHO_ARCH_X86_64_LIVE_PATCH_H
#define TACHO_ARCH_X86_64_LIVE_PATCH_H

#include "base/memory.h"

struct patch {
    uintptr_t address, target;
    /* Bytes to write. Below 5, the bytes that follow must already complete the jump. */
    unsigned length;
};

/* The first two bytes must be written in one piece. */
static inline bool live_patch_can_start_at(uintptr_t address)
{
    return address % 16 != 15;
}

/* False if the kernel cannot synchronise the cores. */
bool live_patch_prepare(void);

/* The patches are in order of address. False, with nothing changed, if the code is read-only. */
bool live_patch_apply(const struct patch *patches, unsigned count);

/* For an instruction of 3 or 4 bytes, whose jump must end in the bytes after it: maps a page where
 * that jump can lead, which goes on to target. Returns its address, or 0. */
uintptr_t live_patch_make_landing(uintptr_t address, unsigned length, uintptr_t target);

#endif
