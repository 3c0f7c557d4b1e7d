/* Where a call or a jump in the program's code leads, as far as the code alone tells.
 *
 * Both are safe in a signal handler, at any address. They give 0 for any other instruction, for one
 * that goes through a register, and on aarch64. */
#ifndef TACHO_ARCH_BRANCHES_H
#define TACHO_ARCH_BRANCHES_H

#include <stdint.h>

/* Of the jump at this address, such as an entry of a PLT. */
uintptr_t branch_jump_target(uintptr_t address);

/* Of the call that returns to this address; if that is a jump, then its target. */
uintptr_t branch_call_target(uintptr_t return_address);

#endif
