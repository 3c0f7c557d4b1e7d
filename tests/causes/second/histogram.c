/* Hashed keys are counted in a table of 256 MB. The fix uses one of 256 kB.
 * cause: random-access
 * where: tally
 * build: clang -g -O2 -march=native $INPUT -o prog
 * fixed: clang -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef FIXED
enum { BITS = 16 };
#else
enum { BITS = 26 };
#endif

__attribute__((noinline)) void tally(int *counts, unsigned long keys)
{
    for (unsigned long key = 0; key < keys; key++) {
        unsigned long hash = key * 0x9e3779b97f4a7c15;
        counts[(hash ^ hash >> 29) * 0xbf58476d1ce4e5b9 >> (64 - BITS)]++; /* here */
    }
}

int main(void)
{
    int *counts = malloc(sizeof *counts << BITS);
    memset(counts, 1, sizeof *counts << BITS);
    tally(counts, 150000000);
    printf("%d\n", counts[0]);
    free(counts);
}
