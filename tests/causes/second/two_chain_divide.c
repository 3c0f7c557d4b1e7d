/* A chain, and a lesser loop that divides. The fix interleaves the chains.
 * cause: latency
 * where: orbit
 * build: clang -g -O2 -march=native $INPUT -o prog
 * fixed: clang -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
enum { N = 1024 };
static double x[N];

__attribute__((noinline)) double orbit(double a, double b)
{
#ifdef FIXED
    double c = a / 2, d = b / 2;
    for (int i = 0; i < N / 4; i++) {
        b = 3.9 * b * (1 - b);
        c = 3.9 * c * (1 - c);
        d = 3.9 * d * (1 - d);
#else
    double c = 0, d = 0;
    for (int i = 0; i < N; i++) {
#endif
        a = 3.9 * a * (1 - a); /* here */
    }
    return (a + b + c + d) / 4;
}

__attribute__((noinline)) void scale(double by)
{
    for (int i = 0; i < N; i++)
        x[i] = (x[i] + 1) / by;
}

int main(void)
{
    double a = 0.3;
    for (int step = 0; step < 400000; step++) {
        a = orbit(a, 0.2);
        scale(a + 2);
        scale(a + 3);
    }
    printf("%g\n", a + x[1]);
}
