/* Passes nine vectors of each width that the CPU has: eight in registers, and one on the stack at
 * its natural alignment. The long calls take any path that a hook keeps for slow functions.
 * arch: x86_64
 * hook: sum_128,sum_256,sum_512
 * threads: 1
 */
#include "host.h"

#include <immintrin.h>

#define DEFINE_WIDTH(bits, isa)                                                                    \
    HOOKED __attribute__((target(isa))) static __m##bits sum_##bits(                               \
        __m##bits a, __m##bits b, __m##bits c, __m##bits d, __m##bits e, __m##bits f, __m##bits g, \
        __m##bits h, __m##bits spilled, int ms)                                                    \
    {                                                                                              \
        compute_for_ms(ms);                                                                        \
        return a + b + c + d + e + f + g + h + spilled;                                            \
    }                                                                                              \
    __attribute__((target(isa))) static bool lanes_survive_##bits(int ms)                          \
    {                                                                                              \
        __m##bits v = { 0 };                                                                       \
        bool correct = true;                                                                       \
        for (int i = 0; i < (bits) / 32; i++)                                                      \
            v[i] = i + 1;                                                                          \
        v = sum_##bits(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v, 9 * v, ms);             \
        for (int i = 0; i < (bits) / 32; i++)                                                      \
            correct &= v[i] == 45 * (i + 1);                                                       \
        return correct;                                                                            \
    }

DEFINE_WIDTH(128, "sse2")
DEFINE_WIDTH(256, "avx")
DEFINE_WIDTH(512, "avx512f")

int main(void)
{
    static const int durations_ms[] = { 0, 20, 20, 0 };

    for (int i = 0; i < 4; i++) {
        check("__m128", lanes_survive_128(durations_ms[i]));
        if (__builtin_cpu_supports("avx"))
            check("__m256", lanes_survive_256(durations_ms[i]));
        if (__builtin_cpu_supports("avx512f"))
            check("__m512", lanes_survive_512(durations_ms[i]));
    }
    return verdict();
}
