/* Timing chains of instructions on the calling core, for its clock and for its 512-bit units.
 *
 * The clock probe: the difference between a long and a short chain cancels the cost of reading
 * the TSC, and the best of several runs drops those that an interrupt hit. Interrupts come in
 * bursts, so the runs go on until one confirms the best.
 *
 * The chain is of multiplies: at one every few cycles it is hardly held up by a sibling thread.
 * Their latency differs between cores, so it is first measured against one-cycle instructions, once
 * for each kind of core in a hybrid CPU. */
#include "cpu/x86_64/probe.h"

#include "cpu/cpu.h"

enum { PER_LOOP = 32, SHORT_LOOPS = 10, LONG_LOOPS = 60 };
enum {
    TRIES = 2,
    CALIBRATION_TRIES = 8,
    MOST_TRIES = 12,
    AGREEMENT = 32 /* to one part in this */
};

typedef uint64_t chain_fn(long loops);

static inline uint64_t ordered_ticks(void)
{
    __asm__ volatile("lfence" ::: "memory");
    uint64_t ticks = cpu_ticks();
    __asm__ volatile("lfence" ::: "memory");
    return ticks;
}

#define CHAIN(name, pair)                                                  \
    static __attribute__((noinline)) uint64_t name(long loops)             \
    {                                                                      \
        long value = 1;                                                    \
        uint64_t start = ordered_ticks();                                  \
        __asm__ volatile("1: .rept 16\n" pair "\n .endr\n dec %1\n jnz 1b" \
                         : "+&r"(value), "+&r"(loops)                      \
                         : "r"(7L)                                         \
                         : "cc");                                          \
        return ordered_ticks() - start;                                    \
    }

/* 32 bits wide: Intel's efficiency cores take longer than its others over 64 bits. */
CHAIN(multiply_chain, "imul %k2, %k0\n imul %k2, %k0")
/* Register operands: recent Intel cores fold the addition of an immediate away. */
CHAIN(one_cycle_chain, "add %2, %0\n xor %2, %0")

/* Ticks for (LONG_LOOPS - SHORT_LOOPS) * PER_LOOP instructions, or 0. */
static uint64_t chain_ticks(chain_fn *chain, int least_tries)
{
    uint64_t shorter = UINT64_MAX, longer = UINT64_MAX;
    bool confirmed = false;
    for (int i = 0; i < least_tries || (!confirmed && i < MOST_TRIES); i++) {
        uint64_t a = chain(SHORT_LOOPS), b = chain(LONG_LOOPS);
        confirmed = (b > longer ? b - longer : longer - b) < b / AGREEMENT;
        shorter = a < shorter ? a : shorter;
        longer = b < longer ? b : longer;
    }
    return longer > 2 * shorter ? longer - shorter : 0;
}

/* A busy sibling slows the one-cycle chain, which can only make the ratio too small. */
static uint64_t multiply_latency(void)
{
    enum { LOWEST_ON_ANY_CORE = 3 };
    static _Atomic uint64_t latencies[2];
    bool kind = cpu_is_efficiency_core();
    if (!latencies[kind]) {
        uint64_t unit = chain_ticks(one_cycle_chain, CALIBRATION_TRIES);
        uint64_t multiply = chain_ticks(multiply_chain, CALIBRATION_TRIES);
        uint64_t again = chain_ticks(one_cycle_chain, CALIBRATION_TRIES);
        /* If the clock or the core changed in between, a later probe tries again. */
        if (!unit || !multiply || again > unit + unit / 8 || unit > again + again / 8 ||
            kind != cpu_is_efficiency_core())
            return LOWEST_ON_ANY_CORE;
        uint64_t ratio = (multiply + unit / 3) / unit;
        latencies[kind] = ratio > LOWEST_ON_ANY_CORE ? ratio : LOWEST_ON_ANY_CORE;
    }
    return latencies[kind];
}

uint64_t cpu_probe_clock(void)
{
    uint64_t cycles = multiply_latency() * (LONG_LOOPS - SHORT_LOOPS) * PER_LOOP;
    uint64_t ticks = chain_ticks(multiply_chain, TRIES);
    return ticks ? (cycles << RECORD_RATIO_SHIFT) / ticks : 0;
}

/* Twelve independent chains keep any core's FMA units full. The caller's vector registers are saved
 * or dead, and this file uses none. */
#define FMA_CHAINS(name, vector)                                                         \
    static __attribute__((noinline)) uint64_t name(long loops)                           \
    {                                                                                    \
        uint64_t start = ordered_ticks();                                                \
        __asm__ volatile("vzeroall\n 1: .irp n,0,1,2,3,4,5,6,7,8,9,10,11\n"              \
                         "vfmadd231pd %%" vector "15, %%" vector "15, %%" vector "\\n\n" \
                         ".endr\n dec %0\n jnz 1b\n vzeroupper"                          \
                         : "+r"(loops)                                                   \
                         :                                                               \
                         : "cc");                                                        \
        return ordered_ticks() - start;                                                  \
    }

FMA_CHAINS(fma_256, "ymm")
FMA_CHAINS(fma_512, "zmm")

/* Every core with AVX-512 does two 256-bit FMAs a cycle, so 512-bit ones take as long with two
 * units, and twice as long with one. The tries outlast the 20 µs in which those units wake. */
unsigned probe_512_bit_units(void)
{
    enum { LOOPS = 400, UNIT_TRIES = 32 };
    uint64_t narrow = UINT64_MAX, wide = UINT64_MAX;
    for (int i = 0; i < UNIT_TRIES; i++) {
        uint64_t a = fma_256(LOOPS), b = fma_512(LOOPS);
        narrow = a < narrow ? a : narrow;
        wide = b < wide ? b : wide;
    }
    return 10 * wide < 14 * narrow ? 2 : 10 * wide > 17 * narrow && 10 * wide < 25 * narrow;
}
