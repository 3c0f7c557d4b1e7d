/* Four functions with different bounds, called at random in short slices. It needs AVX2.
 * usage: bounds [ROUNDS]. It prints the truth about each function, as a JSON object a line. */
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGE = 1 << 25, SLICE = 1 << 19, SMALL = 512, PASSES = 8000, STEPS = 300000, SUMS = 10 };

#define KERNEL __attribute__((noinline, used, target("avx2,fma"))) static void

static double *large;
static _Alignas(32) double small[3 * SMALL];

__attribute__((always_inline, target("avx2,fma"))) static inline void
triad(double *a, const double *b, const double *c, long count, double scale)
{
    for (long i = 0; i < count; i += 4)
        _mm256_store_pd(a + i, _mm256_fmadd_pd(_mm256_load_pd(b + i), _mm256_set1_pd(scale),
                                               _mm256_load_pd(c + i)));
}

KERNEL stream(long round)
{
    double *at = large + round * SLICE % LARGE;
    triad(at, at + LARGE, at + 2L * LARGE, SLICE, 0.5);
}

KERNEL cached(long round)
{
    for (int pass = 0; pass < PASSES; pass++) {
        triad(small, small + SMALL, small + 2L * SMALL, SMALL, (double)round);
        __asm__ volatile("" ::: "memory");
    }
}

KERNEL registers(long round)
{
    __m256 sums[SUMS], half = _mm256_set1_ps(0.5F);
#pragma GCC unroll 10
    for (int i = 0; i < SUMS; i++)
        sums[i] = _mm256_set1_ps((float)(round + i));
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 10
        for (int i = 0; i < SUMS; i++) {
            sums[i] = _mm256_fmadd_ps(sums[i], half, half);
            __asm__ volatile("" : "+x"(sums[i]));
        }
    }
}

/* Several side by side, so that the core need not wait for a result. */
KERNEL chain(long round)
{
    double sums[SUMS];
#pragma GCC unroll 10
    for (int i = 0; i < SUMS; i++)
        sums[i] = (double)(round + i);
    for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 10
        for (int i = 0; i < SUMS; i++) {
            sums[i] = sums[i] * 0.999 + 1;
            __asm__ volatile("" : "+x"(sums[i]));
        }
    }
}

static const struct kernel {
    const char *name, *bound, *width;
    void (*run)(long);
    long flops, bytes;
} kernels[] = {
    { "stream", "memory", "256", stream, 2L * SLICE, 24L * SLICE },
    { "cached", "cache", "256", cached, 2L * SMALL *PASSES, 24L * SMALL *PASSES },
    { "registers", "compute", "256", registers, 16L * SUMS *STEPS, 0 },
    { "chain", "scalar", "scalar", chain, 2L * SUMS *STEPS, 0 },
};

int main(int argc, char **argv)
{
    enum { KERNELS = sizeof kernels / sizeof *kernels };
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 640;
    long used = rounds * SLICE < LARGE ? rounds * SLICE : LARGE;

    large = aligned_alloc(64, 3L * LARGE * sizeof *large);
    if (!large)
        return 1;
    for (long i = 0; i < used; i++)
        large[i] = large[i + LARGE] = large[i + 2L * LARGE] = 1;
    /* In a fixed order, a round could keep in step with the kernel's tick, and so with samples. */
    for (long done[KERNELS] = { 0 }, left = KERNELS * rounds; left > 0;) {
        long next = random() % KERNELS;
        if (done[next] < rounds) {
            kernels[next].run(done[next]++);
            left--;
        }
    }
    for (const struct kernel *kernel = kernels; kernel < kernels + KERNELS; kernel++)
        printf("{\"name\": \"%s\", \"flops\": %ld, \"bytes\": %ld, \"bound\": \"%s\", \"width\": "
               "\"%s\"}\n",
               kernel->name, kernel->flops * rounds, kernel->bytes * rounds, kernel->bound,
               kernel->width);
    free(large);
    return 0;
}
