/* Lets an instruction of two bytes or more hold a short jump to a springboard: a jump to the copy,
 * in the padding after a function. It serves where there can be no landing, as in a program that is
 * not position-independent. Only the program's own code gets one, since that is never unloaded. */
#ifndef TACHO_ARCH_X86_64_SPRINGBOARD_H
#define TACHO_ARCH_X86_64_SPRINGBOARD_H

#include "arch/x86_64/live_patch.h"

/* As landing_make. The mapping holds the instruction. */
struct patch springboard_make(const struct instruction *instruction, const struct mapping *mapping,
                              uintptr_t target, void *owner);

/* Once this patch is undone. The springboard's jump stays, since a thread may be about to take it.
 */
void springboard_forget(const struct patch *patch);

#endif
