#include "check/load/chain.h"

#include <math.h>

#if defined(__x86_64__)

#include "util/numbers.h"

#include <x86intrin.h>

enum { LINKS_A_ROUND = 32, FEW_ROUNDS = 10, SOME_ROUNDS = 60, MANY_ROUNDS = 10000, TRIES = 3 };

/* A sibling thread hardly holds up a chain of multiplies. */
static __attribute__((noinline)) double ticks_for(int rounds)
{
    int value = 1;
    _mm_lfence();
    unsigned long long start = __rdtsc();
    __asm__ volatile("lfence\n1: .rept %c3\nimul %2, %0\n.endr\ndec %1\njnz 1b\nlfence"
                     : "+&r"(value), "+&r"(rounds)
                     : "r"(7), "i"(LINKS_A_ROUND)
                     : "cc", "memory");
    return (double)(__rdtsc() - start);
}

/* The difference of two lengths cancels the cost of reading the time. */
static double undisturbed_ticks_a_round(void)
{
    double few = INFINITY, some = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        few = fmin(few, ticks_for(FEW_ROUNDS));
        some = fmin(some, ticks_for(SOME_ROUNDS));
    }
    return some > 2 * few ? (some - few) / (SOME_ROUNDS - FEW_ROUNDS) : NAN;
}

/* The clock may change meanwhile, so the slower of the two short readings counts. */
double chain_duty(void)
{
    double before = undisturbed_ticks_a_round(), during = ticks_for(MANY_ROUNDS) / MANY_ROUNDS;
    return ratio(fmax(before, undisturbed_ticks_a_round()), during);
}

#else

double chain_duty(void)
{
    return NAN;
}

#endif
