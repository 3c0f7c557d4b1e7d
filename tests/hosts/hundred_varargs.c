/* Passes 100 variadic arguments, integers and doubles in turn.
 * hook: count_matches
 * threads: 1
 */
#include "host.h"

#include <stdarg.h>

#define PAIR(n) (long)(n), (n) + 0.5
#define FIVE_PAIRS(n) PAIR(n), PAIR((n) + 1), PAIR((n) + 2), PAIR((n) + 3), PAIR((n) + 4)

HOOKED static int count_matches(int pairs, ...)
{
    va_list arguments;
    int matches = 0;

    va_start(arguments, pairs);
    for (int i = 0; i < pairs; i++) {
        matches += va_arg(arguments, long) == i;
        matches += va_arg(arguments, double) == i + 0.5;
    }
    va_end(arguments);
    return matches;
}

int main(void)
{
    int matches = count_matches(50, FIVE_PAIRS(0), FIVE_PAIRS(5), FIVE_PAIRS(10), FIVE_PAIRS(15),
                                FIVE_PAIRS(20), FIVE_PAIRS(25), FIVE_PAIRS(30), FIVE_PAIRS(35),
                                FIVE_PAIRS(40), FIVE_PAIRS(45));
    check("every argument arrived", matches == 100);
    return verdict();
}
