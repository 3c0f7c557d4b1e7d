/* Finds the place in each block at which a counter costs least.
 *
 * A counter changes the flags, and needs a register for the address of its thread's counts. Both
 * are free where every way on from there overwrites them before it reads them. Elsewhere they must
 * be saved, which is slower. Code outside the graph may read anything: a compiler can pass values
 * to a local function, or keep them across a call to it, in any register, and hand-written code
 * does so in the flags too. So may the handler of a fault, which can go on anywhere. */
#ifndef TACHO_ARCH_X86_64_FREE_REGISTERS_H
#define TACHO_ARCH_X86_64_FREE_REGISTERS_H

#include "arch/x86_64/blocks.h"
#include "arch/x86_64/effects.h"

/* Those that a callee may change. An unwinder, which could start in the middle of a counter, needs
 * the others as they were. */
enum { SCRATCH_REGISTERS = 0x0fc7 };

/* One instruction. */
struct step {
    uint32_t needs, overwrites;
    uint16_t offset; /* in its block */
};

/* Takes the steps of all blocks in order, and sets each block's registers and counter_offset. */
void free_registers_find(const struct flow_graph *graph, const struct step *steps, size_t count);

#endif
