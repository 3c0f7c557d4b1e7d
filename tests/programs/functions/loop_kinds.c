/* loop_kinds [ROUNDS]: an inlined loop with a vector body, a remainder and a scalar twin, and then
 * a loop of integers. Each takes about half of the time. Prints the FLOPs. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 201, CALLS = 1500, MIXES = 200000 };

double from[LENGTH + 1], to[LENGTH];

static inline void blend(double *out, const double *in, int count)
{
    for (int i = 0; i < count; i++)    /* blending */
        out[i] = 0.5 * in[i] + out[i]; /* the arithmetic <b> & more */
}

__attribute__((noinline)) void relax(double *out, const double *in, int count)
{
    blend(out, in, count);
}

__attribute__((noinline)) unsigned long scramble(unsigned long state, int count)
{
    for (int i = 0; i < count; i++) /* scrambling */
        state = state * 6364136223846793005UL + (state >> 17);
    return state;
}

int main(int argc, char **argv)
{
    static volatile int length = LENGTH, mixes = MIXES;
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1200;
    unsigned long state = 1;
    for (long round = 0; round < rounds; round++) {
        for (int call = 0; call < CALLS; call++) {
            relax(to, from, length);
            relax(to, from, length);
            relax(from + 1, from, length / 10); /* these overlap, so the scalar twin runs */
        }
        state = scramble(state, mixes);
    }
    printf("%ld\n", rounds * CALLS * 2 * (2 * LENGTH + LENGTH / 10));
    return !state;
}
