/* How much floating-point arithmetic an instruction does. The operations are those that Intel's
 * FLOP events count: additions, subtractions, multiplications, divisions, minima, maxima, square
 * roots and approximate reciprocals, in x87, SSE, AVX, AVX-512 and AMX. */
#ifndef TACHO_ARCH_X86_64_ARITHMETIC_H
#define TACHO_ARCH_X86_64_ARITHMETIC_H

#include "arch/x86_64/instruction.h"
#include "shared/vocabulary.h"

struct arithmetic {
    unsigned flops;       /* with every lane active, and with the largest tiles */
    unsigned vector_bits; /* 0 for a scalar operation */
    unsigned kind;        /* enum arithmetic_kind */
    enum precision precision;
    unsigned lanes;
    unsigned mask; /* the number of the register that says which lanes are active, or 0 */
    bool is_on_tiles;
};

struct arithmetic arithmetic_of(const struct instruction *instruction);

/* Adds so many of its FLOPs to the amounts of each enum work_measure. */
void arithmetic_add_flops(int32_t *work, const struct arithmetic *arithmetic, unsigned flops);

#endif
