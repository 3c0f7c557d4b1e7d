/* Calls functions that return long double and complex values, often enough to
 * expose an unbalanced floating-point register stack.
 * hook: strtold,powl,csqrtf,csqrt,csqrtl
 * threads: 1
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    volatile long double two = 2;
    volatile double complex square = -7 + 24 * I;
    int wrong_long = 0, wrong_complex = 0;

    for (int i = 0; i < 50; i++) {
        wrong_long += strtold("9223372036854775809", NULL) != 9223372036854775809.0L;
        wrong_long += powl(two, 2000) != 0x1p2000L;
        wrong_complex += csqrtf((float complex)square) != 3 + 4 * I;
        wrong_complex += csqrt(square) != 3 + 4 * I;
        wrong_complex += csqrtl(square) != 3 + 4 * I;
    }
    printf("%d wrong long double results, %d wrong complex results\n", wrong_long, wrong_complex);
    return wrong_long || wrong_complex;
}
