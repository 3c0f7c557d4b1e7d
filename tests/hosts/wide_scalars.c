/* Passes and returns __int128, __float128 and long double, in registers and on the stack.
 * arch: x86_64
 * hook: combine_integers,combine_quads,combine_extended
 * threads: 1
 */
#include "host.h"

HOOKED static __int128 combine_integers(__int128 a, __int128 b, __int128 c, __int128 spilled)
{
    return a + b + c - spilled;
}

HOOKED static __float128 combine_quads(__float128 a, __float128 b)
{
    compute_for_ms(20);
    return a + b;
}

HOOKED static long double combine_extended(long double a, long double b)
{
    compute_for_ms(20);
    return a + b;
}

int main(void)
{
    const __int128 big = ((__int128)1 << 100) + 1;

    check("__int128", combine_integers(big, 2 * big, 4 * big, 3 * big) == 4 * big);
    check("__float128", combine_quads(1, 0x1p-100) - 1 == 0x1p-100);
    check("long double", combine_extended(1, 0x1p-60) - 1 == 0x1p-60);
    return verdict();
}
