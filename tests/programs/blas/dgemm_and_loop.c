/* Makes one small dgemm, then does far more arithmetic in a loop of its own, and prints the FLOPs.
 * With an order as its argument, the first dgemm has that. It then prints its FLOPs for a second of
 * CPU time, and is killed during a second, large one. */
#include "../../support/cpu_budget.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { SMALL = 20, LARGE = 6000, STEPS = 1000000 };

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *);

static volatile double factor = 0.5, result;

static double multiply(int n)
{
    const double one = 1, zero = 0;
    double *a = calloc((size_t)n * (size_t)n, sizeof *a),
           *c = calloc((size_t)n * (size_t)n, sizeof *c);
    if (!a || !c)
        exit(EXIT_FAILURE);
    dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &zero, c, &n);
    free(a);
    free(c);
    return 2.0 * n * n * n;
}

static double loop(void)
{
    double x = 1, a = factor;
    for (int i = 0; i < STEPS; i++)
        x = x * a + 1;
    result = x;
    return 2.0 * STEPS;
}

static void die(int signal_number)
{
    (void)signal_number;
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    long long start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    double flops = multiply(argc > 1 ? atoi(argv[1]) : SMALL);
    if (argc > 1) {
        printf("%.0f\n", 1e9 * flops / (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns));
        fflush(stdout);
        signal(SIGVTALRM, die);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = 500000 }, NULL);
        multiply(LARGE);
    }
    for (struct cpu_budget budget = cpu_budget_of(1000000000); cpu_budget_lasts(&budget);)
        flops += loop();
    printf("%.0f\n", flops);
    return 0;
}
