/* Throws from a hooked function that another reached by a tail call, so both share one return
 * address.
 * hook: pass_on,throw_if_odd
 * threads: 1
 */
#include "host.h"

extern "C" HOOKED int throw_if_odd(int value)
{
    if (value % 2)
        throw int{ value };
    return value;
}

extern "C" HOOKED int pass_on(int value)
{
    return throw_if_odd(value * 3);
}

int main()
{
    int returned = 0, caught = 0;
    for (int i = 0; i < 2000; i++) {
        try {
            returned += pass_on(i);
        } catch (int value) {
            caught += value;
        }
    }
    check("even values returned", returned == 3 * 999000);
    check("odd values caught", caught == 3 * 1000000);
    return verdict();
}
