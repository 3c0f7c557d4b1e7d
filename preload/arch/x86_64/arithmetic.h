/* How much floating-point arithmetic an instruction does: additions, subtractions,
 * multiplications, divisions and square roots in SSE, AVX and AVX-512. x87 is not counted. */
#ifndef TACHO_ARCH_X86_64_ARITHMETIC_H
#define TACHO_ARCH_X86_64_ARITHMETIC_H

#include "arch/x86_64/instruction.h"

struct arithmetic {
    unsigned flops;
    unsigned vector_bits; /* 0 for a scalar operation */
    bool is_single;
    bool is_masked; /* flops counts every lane, so it is an upper bound */
};

struct arithmetic arithmetic_of(const struct instruction *instruction);

#endif
