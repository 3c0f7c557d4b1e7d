/* What only timing can tell of an x86-64 core. cpu/cpu.h has the clock probe. */
#ifndef TACHO_CPU_X86_64_PROBE_H
#define TACHO_CPU_X86_64_PROBE_H

/* How many 512-bit FMAs the calling core does in a cycle: 1 or 2, or 0 if that was unclear. AVX-512
 * must be usable. It takes about 0.1 ms, and overwrites the vector registers. */
unsigned probe_512_bit_units(void);

#endif
