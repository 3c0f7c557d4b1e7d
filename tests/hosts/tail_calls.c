/* Makes a million tail calls between two hooked functions, which must not grow the stack, and one
 * that rewrites its stack arguments in place.
 * hook: is_even,is_odd,swap_last,subtract_last
 * threads: 1
 */
#include "host.h"

static bool is_odd(long n);

HOOKED static bool is_even(long n) // NOLINT(misc-no-recursion): the calls under test
{
    return n == 0 ? true : is_odd(n - 1);
}

HOOKED static bool is_odd(long n) // NOLINT(misc-no-recursion): the calls under test
{
    return n == 0 ? false : is_even(n - 1);
}

HOOKED static long subtract_last(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + b + c + d + e + f + g - h;
}

HOOKED static long swap_last(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return subtract_last(a, b, c, d, e, f, h, g);
}

int main(void)
{
    check("a million is even", is_even(1000000));
    check("stack arguments swapped", swap_last(1, 2, 3, 4, 5, 6, 100, 1000) == 921);
    return verdict();
}
