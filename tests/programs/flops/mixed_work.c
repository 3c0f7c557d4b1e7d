/* mixed_work KIND: does arithmetic of that kind, and prints the true count of it. */
#include "../../support/cpu_budget.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);
void dger_(const int *, const int *, const double *, const double *, const int *, const double *,
           const int *, double *, const int *);
void daxpy_(const int *, const double *, const double *, const int *, double *, const int *);

enum { ORDER = 400, CELLS = ORDER * ORDER };

static const int order = ORDER, cells = CELLS, unit = 1;
static const double one = 1;
static double a[CELLS], b[CELLS], c[CELLS];
static volatile double factor = 0.5, result;

static double loop(long steps)
{
    double x = 1, by = factor;
    for (long i = 0; i < steps; i++)
        x = x * by + 1;
    result = x;
    return 2.0 * steps;
}

static double products(void)
{
    for (int i = 0; i < 60; i++)
        dgemm_("N", "N", &order, &order, &order, &one, a, &order, b, &order, &one, c, &order);
    return 60 * 2.0 * CELLS * ORDER;
}

static void *loop_beside(void *flops)
{
    *(double *)flops = loop(600000000);
    return NULL;
}

static double products_beside_loop(void)
{
    pthread_t thread;
    double beside = 0;
    pthread_create(&thread, NULL, loop_beside, &beside);
    double own = products();
    pthread_join(thread, NULL);
    return own + beside;
}

/* OpenBLAS runs the hooked dger on the kernel of daxpy, which is not hooked. */
static double shared_kernel(void)
{
    for (int i = 0; i < 28000; i++) {
        if (i < 4000 || i % 4 == 0)
            daxpy_(&cells, &one, a, &unit, c, &unit);
        if (i >= 4000)
            dger_(&order, &order, &one, a, &unit, b, &unit, c, &order);
    }
    return 34000 * 2.0 * CELLS;
}

static double x87(void)
{
    long double x = 1, by = factor;
    for (long i = 0; i < 200000000; i++)
        x = x * by + 1;
    result = (double)x;
    return 4e8;
}

static void *task(void *unused)
{
    loop(250000);
    return unused;
}

static double brief_threads(void)
{
    for (int i = 0; i < 1500; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, task, NULL);
        pthread_join(thread, NULL);
    }
    return 1500 * 500000.0;
}

/* Each operation waits for the one before, so that on any CPU most samples land here. */
static __attribute__((noinline)) double tiny_step(double x)
{
    return (x * factor + 1) * factor;
}

static double tiny_function(void)
{
    double x = 0;
    for (long i = 0; i < 150000000; i++)
        x = tiny_step(x);
    result = x;
    return 3 * 1.5e8;
}

static double integers(void)
{
    struct cpu_budget budget = cpu_budget_of(250000000);
    for (volatile long sum = 0; cpu_budget_lasts(&budget);)
        for (int i = 0; i < 100000; i++)
            sum += i;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(void);
    } kinds[] = {
        { "products", products }, { "beside", products_beside_loop }, { "shared", shared_kernel },
        { "x87", x87 },           { "threads", brief_threads },       { "tiny", tiny_function },
        { "integers", integers },
    };
    for (size_t i = 0; argc > 1 && i < sizeof kinds / sizeof *kinds; i++)
        if (!strcmp(argv[1], kinds[i].name))
            return printf("%.0f\n", kinds[i].run()) < 0;
    return EXIT_FAILURE;
}
