/* Lets an instruction with room for only 3 or 4 bytes of a jump hold one all the same. The bytes
 * after those stay as they are and complete the jump, which limits where it can lead. There we map
 * a page, the landing, that goes on to the copy. The literature calls this instruction punning. */
#ifndef TACHO_ARCH_X86_64_LANDING_H
#define TACHO_ARCH_X86_64_LANDING_H

#include "arch/x86_64/live_patch.h"

/* A patch for the instruction that leads to the target, which is in the owner's copy. Its length is
 * 0 if there can be none. The code is readable up to `end`. */
struct patch landing_make(const struct instruction *instruction, uintptr_t end, uintptr_t target,
                          void *owner);

#endif
