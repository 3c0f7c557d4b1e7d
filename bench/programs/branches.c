/* A branch that follows random signs, with a counted block of one operation on each side. */
#include <stdlib.h>

enum { STEPS = 4000, LENGTH = 100000, BINS = 64 };

double x[LENGTH], gains[BINS], losses[BINS];

__attribute__((noipa)) void split(void)
{
    for (int i = 0; i < LENGTH; i++)
        if (x[i] > 0)
            gains[i % BINS] += x[i];
        else
            losses[i % BINS] -= x[i];
}

int main(void)
{
    for (int i = 0; i < LENGTH; i++)
        x[i] = drand48() - 0.5;
    for (int step = 0; step < STEPS; step++)
        split();
}
