/* Returns a struct through a hidden pointer, which pushes the sixth argument onto the stack.
 * hook: gather
 * threads: 1
 */
#include "host.h"

#include <string.h>

struct six {
    long values[6];
};

HOOKED static struct six gather(long a, long b, long c, long d, long e, long f)
{
    compute_for_ms(30);
    return (struct six){ { a, b, c, d, e, f } };
}

int main(void)
{
    const struct six expected = { { 1, 2, 3, 4, 5, 6 } }, got = gather(1, 2, 3, 4, 5, 6);
    check("result intact", memcmp(&got, &expected, sizeof got) == 0);
    return verdict();
}
