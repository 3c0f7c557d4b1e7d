/* The clock probe: the difference between a long and a short chain of one-cycle instructions,
 * each the best of several runs. The generic timer may tick as slowly as 25 MHz, so the long
 * chain grows with its period. */
#include "cpu/cpu.h"

enum { PER_LOOP = 256, SHORT_LOOPS = 2, TRIES = 3 };
enum { WANTED_TICKS = 200, FEWEST_EXTRA_LOOPS = 20, MOST_EXTRA_LOOPS = 100 };
#define TYPICAL_CORE_HZ UINT64_C(3000000000)

static __attribute__((noinline)) uint64_t chain_ticks(uint64_t loops)
{
    uint64_t value = 1, start = cpu_ticks();
    __asm__ volatile("1: .rept %c3\n add %0, %0, %2\n eor %0, %0, %2\n .endr\n"
                     "subs %1, %1, 1\n b.ne 1b"
                     : "+&r"(value), "+&r"(loops)
                     : "r"(7L), "i"(PER_LOOP / 2)
                     : "cc");
    return cpu_ticks() - start;
}

static uint64_t extra_loops(void)
{
    uint64_t timer_hz;
    __asm__("mrs %0, cntfrq_el0" : "=r"(timer_hz));
    uint64_t loops = timer_hz ? WANTED_TICKS * TYPICAL_CORE_HZ / timer_hz / PER_LOOP : UINT64_MAX;
    loops = loops < FEWEST_EXTRA_LOOPS ? FEWEST_EXTRA_LOOPS : loops;
    return loops > MOST_EXTRA_LOOPS ? MOST_EXTRA_LOOPS : loops;
}

uint64_t cpu_probe_clock(void)
{
    uint64_t extra = extra_loops(), shorter = UINT64_MAX, longer = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t a = chain_ticks(SHORT_LOOPS), b = chain_ticks(SHORT_LOOPS + extra);
        shorter = a < shorter ? a : shorter;
        longer = b < longer ? b : longer;
    }
    uint64_t ticks = longer > 2 * shorter ? longer - shorter : 0;
    return ticks ? (extra * PER_LOOP << RECORD_RATIO_SHIFT) / ticks : 0;
}
