/* What an instruction does with the general registers, the flags and memory. */
#ifndef TACHO_ISA_EFFECTS_H
#define TACHO_ISA_EFFECTS_H

#include "isa/instruction.h"

#include <ucontext.h>

/* A bit for each general register, and one for the flags. */
typedef uint32_t register_set;
#define ALL_REGISTERS UINT32_MAX

struct effects {
    register_set uses;  /* those whose value may matter to it, or may outlast it in part */
    register_set kills; /* those that it is sure to set afresh */
    unsigned masks_set; /* a bit for each mask register that it writes: see arithmetic.h */
    unsigned accesses, bytes_loaded, bytes_stored;
};

struct effects effects_of(const struct instruction *instruction);

/* An address of data that the interrupted thread is about to use, in the code from its PC on, or 0.
 * Where there are several, `turn` picks one. The stack and constants are left out. */
uintptr_t effects_next_data_address(const ucontext_t *context, struct span code, unsigned turn);

#endif
