/* What an instruction is to its basic block. The library and the command must agree on it. */
#ifndef TACHO_ISA_BLOCK_PARTS_H
#define TACHO_ISA_BLOCK_PARTS_H

#include "isa/arithmetic.h"
#include "isa/effects.h"

static inline enum block_end block_end_by(const struct instruction *instruction)
{
    if (instruction->kind == INSTRUCTION_CALL || instruction_immovable(instruction))
        return END_STAY;
    if (instruction->target)
        return instruction_falls_through(instruction) ? END_BRANCH : END_JUMP;
    return instruction_falls_through(instruction) ? END_FALL : END_LEAVE;
}

/* Adds one run of it to the amounts of each enum work_measure. */
static inline void block_add_work(int32_t *work, const struct effects *effects,
                                  const struct arithmetic *arithmetic)
{
    work[WORK_INSTRUCTIONS]++;
    work[WORK_ACCESSES] += (int32_t)effects->accesses;
    work[WORK_BYTES_LOADED] += (int32_t)effects->bytes_loaded;
    work[WORK_BYTES_STORED] += (int32_t)effects->bytes_stored;
    if (!(arithmetic->kind & ALL_ARITHMETIC))
        return;
    arithmetic_add_flops(work, arithmetic, arithmetic->flops);
    work[WORK_ARITHMETIC_INSTRUCTIONS]++;
}

#endif
