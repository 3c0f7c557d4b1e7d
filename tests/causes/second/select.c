/* Integers are filtered by a test that is true at random. The fix has no branch.
 * cause: branches
 * where: keep_odd
 * build: clang -g -O2 -march=native $INPUT -o prog
 * fixed: clang -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
#include <stdlib.h>
enum { N = 200000 };
static int values[N], kept[N];

__attribute__((noinline)) int keep_odd(void)
{
    int count = 0;
    for (int i = 0; i < N; i++) {
#ifdef FIXED
        kept[count] = values[i];
        count += values[i] & 1;
#else
        if (values[i] & 1) /* here */
            kept[count++] = values[i];
#endif
    }
    return count;
}

int main(void)
{
    long total = 0;
    for (int i = 0; i < N; i++)
        values[i] = (int)lrand48();
    for (int step = 0; step < 1500; step++)
        total += kept[keep_odd() - 1];
    printf("%ld\n", total);
}
