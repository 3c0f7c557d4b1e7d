/* A simple loop is built at -O1, where Clang does not vectorise.
 * cause: scalar
 * where: mix
 * build: clang -g -O1 -march=native $INPUT -o prog
 * fixed: clang -g -O3 -march=native $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
enum { N = 2048 };
static float x[N], y[N];

__attribute__((noinline)) void mix(float weight)
{
    for (int i = 0; i < N; i++)
        y[i] = weight * x[i] + (1 - weight) * y[i]; /* here */
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = y[i] = (float)i + 1;
    for (int step = 0; step < 1000000; step++)
        mix(0.3F);
    printf("%g\n", y[9]);
}
