/* Passes 8 KB by value, more than a copied window of stack arguments is likely to hold.
 * hook: count_matches
 * threads: 1
 */
#include "host.h"

enum { WORDS = 1024 };

struct large {
    long words[WORDS];
};

HOOKED static int count_matches(struct large in, long offset)
{
    int matches = 0;
    for (int i = 0; i < WORDS; i++)
        matches += in.words[i] == offset + i;
    return matches;
}

int main(void)
{
    static struct large value;
    for (int i = 0; i < WORDS; i++)
        value.words[i] = 5000 + i;
    check("every word arrived", count_matches(value, 5000) == WORDS);
    return verdict();
}
