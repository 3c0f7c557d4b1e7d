/* Calls BLAS for each 3 by 3 product, so the hook costs more than the call. */
#include <cblas.h>

enum { STEPS = 40000, MATRICES = 256 };

double turn[9] = { 0, 1, 0, 0, 0, 1, 1, 0, 0 }, from[MATRICES][9], to[MATRICES][9];

int main(void)
{
    for (int m = 0; m < MATRICES; m++)
        for (int i = 0; i < 9; i++)
            from[m][i] = m + i;
    for (int step = 0; step < STEPS; step++)
        for (int m = 0; m < MATRICES; m++)
            cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 3, 3, 3, 1, turn, 3, from[m], 3,
                        0, to[m], 3);
}
