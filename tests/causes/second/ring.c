/* An index wraps round by a remainder. The fix uses a mask.
 * cause: divide
 * where: rotate
 * build: clang -g -O2 -march=native $INPUT -o prog
 * fixed: clang -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
static long ring[1024], copy[1024];

__attribute__((noinline)) void rotate(unsigned long by, unsigned long size)
{
    for (unsigned long i = 0; i < size; i++)
#ifdef FIXED
        copy[i] = ring[(i + by) & (size - 1)];
#else
        copy[i] = ring[(i + by) % size]; /* here */
#endif
}

int main(int argc, char **argv)
{
    ring[5] = (unsigned char)argv[0][0];
    for (unsigned long step = 0; step < 400000; step++)
        rotate(step << 20, 1024UL * argc);
    printf("%ld\n", copy[5]);
}
