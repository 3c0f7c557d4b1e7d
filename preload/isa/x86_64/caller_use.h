/* Spots a function that reads its own return address, which a hook would change. */
#ifndef TACHO_ISA_X86_64_CALLER_USE_H
#define TACHO_ISA_X86_64_CALLER_USE_H

#include "base/memory.h"

/* Finds the forms that compilers give __builtin_return_address(0). size is 0 if unknown. */
bool reads_return_address(struct span text, uintptr_t entry, size_t size);

#endif
