/* Catches an exception in the direct caller of a hooked function, with values live in registers.
 * hook: throw_if_odd
 * threads: 1
 */
#include "host.h"

extern "C" HOOKED int throw_if_odd(int value)
{
    if (value % 2)
        throw int{ value };
    return value;
}

int main()
{
    int returned = 0, caught = 0;
    for (int i = 0; i < 2000; i++) {
        try {
            returned += throw_if_odd(i);
        } catch (int value) {
            caught += value;
        }
    }
    check("even values returned", returned == 999000);
    check("odd values caught", caught == 1000000);
    return verdict();
}
