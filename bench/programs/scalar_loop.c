/* A tight loop that stays scalar, as its arrays might overlap. Its counted copy is unrolled and
 * aligned, so it can run faster than the original. */
enum { STEPS = 3000000, LENGTH = 1024 };

static _Alignas(64) float a[LENGTH], b[LENGTH], c[LENGTH];

__attribute__((noipa)) void blend(float *out, const float *x, const float *y)
{
    for (int i = 0; i < LENGTH; i++)
        out[i] = 0.25f * x[i] + 0.75f * y[i] * y[i];
}

int main(void)
{
    for (int i = 0; i < LENGTH; i++)
        a[i] = b[i] = (float)i;
    for (int step = 0; step < STEPS; step++)
        blend(c, a, b);
}
