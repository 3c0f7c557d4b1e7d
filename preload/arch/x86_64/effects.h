/* What an instruction does with the general registers, the flags and memory. */
#ifndef TACHO_ARCH_X86_64_EFFECTS_H
#define TACHO_ARCH_X86_64_EFFECTS_H

#include "arch/x86_64/instruction.h"

#include <ucontext.h>

/* A set of registers has a bit for each general one, by its number, and this one. */
enum {
    FLAGS_REGISTER = 1 << 16,
    GENERAL_REGISTERS = FLAGS_REGISTER - 1,
    ALL_REGISTERS = GENERAL_REGISTERS | FLAGS_REGISTER
};

struct effects {
    uint32_t needs;      /* registers whose value may matter to it, or may outlast it in part */
    uint32_t overwrites; /* registers that it is sure to set afresh */
    unsigned accesses, bytes_loaded, bytes_stored;
};

struct effects effects_of(const struct instruction *instruction);

/* A general register of an interrupted thread, by its number in instructions. */
greg_t *context_register(const ucontext_t *context, unsigned number);

/* An address of data that the interrupted thread is about to use, in the code from its PC on, or 0.
 * Where there are several, `turn` picks one. The stack and constants are left out. */
uintptr_t effects_next_data_address(const ucontext_t *context, struct span code, unsigned turn);

#endif
