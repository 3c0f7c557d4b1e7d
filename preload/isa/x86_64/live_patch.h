/* Writes jumps into the program's code, and takes them out, while other threads may be running it.
 *
 * No thread can be stopped inside an instruction, so replacing exactly one is safe wherever the
 * others are. The bytes that change lie within one aligned block of 16, which a core fetches in one
 * piece, and one locked write changes them all. So a patch is never half made: no thread has to
 * wait for the patcher, and a fork copies either the instruction or the jump.
 *
 * The pages are writable from patch_open to patch_close, and stay executable. All of this
 * needs the global lock. */
#ifndef TACHO_ISA_X86_64_LIVE_PATCH_H
#define TACHO_ISA_X86_64_LIVE_PATCH_H

#include "isa/patch.h"
#include "isa/x86_64/instruction.h"

enum { FETCH_BYTES = 16, CACHE_LINE_BYTES = 64 };

/* How many bytes from this address on can be changed at once. */
static inline unsigned live_patch_room_at(uintptr_t address)
{
    return FETCH_BYTES - address % FETCH_BYTES;
}

/* How many of this instruction's own bytes a patch may replace. */
unsigned live_patch_room_in(const struct instruction *instruction);

/* The first `length` bytes of a jump to the target. Its length is 0 if that is out of reach. */
struct patch live_patch_jump(uintptr_t address, unsigned length, uintptr_t target);

/* The target must be within reach. */
struct patch live_patch_short_jump(uintptr_t address, uintptr_t target);

#endif
