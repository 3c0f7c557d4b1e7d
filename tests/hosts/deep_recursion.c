/* Recurses 50000 deep through a hooked function, which leaves little stack for a frame per hook.
 * hook: descend
 * threads: 1
 */
#include "host.h"

enum { DEPTH = 50000 };

HOOKED static long descend(long depth) // NOLINT(misc-no-recursion): the calls under test
{
    volatile long kept = depth;
    if (depth == 0) {
        compute_for_ms(30);
        return 0;
    }
    long below = descend(depth - 1);
    return below + kept;
}

int main(void)
{
    check("every frame intact", descend(DEPTH) == DEPTH * (DEPTH + 1L) / 2);
    return verdict();
}
