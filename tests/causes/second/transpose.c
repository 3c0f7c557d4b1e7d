/* A matrix is copied column by column, with no arithmetic. The fix goes by rows.
 * cause: stride
 * where: mirror
 * build: clang -g -O2 -march=native $INPUT -o prog
 * fixed: clang -g -O2 -march=native -DFIXED $INPUT -o prog
 * run: ./prog
 */
#include <stdio.h>
enum { N = 2000, STEPS = 90 };
static int from[N][N], to[N][N];

__attribute__((noinline)) void mirror(int step)
{
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
#ifdef FIXED
            to[i][j] = from[i][j] ^ step;
#else
            to[j][i] = from[j][i] ^ step; /* here */
#endif
}

int main(int argc, char **argv)
{
    for (int i = 0; i < N * N; i++)
        from[i / N][i % N] = argv[0][0] + i;
    for (int step = 0; step < STEPS; step++)
        mirror(step);
    printf("%d\n", to[argc][argc]);
}
