/* Work measured in CPU time, so that a busy machine does not change it. */
#ifndef TACHO_TESTS_FIXTURES_SPIN_H
#define TACHO_TESTS_FIXTURES_SPIN_H

#include "../../support/cpu_budget.h"

static inline double thread_cpu_s(void)
{
    return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1e9;
}

static inline void spin(double seconds)
{
    static _Thread_local volatile unsigned state;
    struct cpu_budget budget = cpu_budget_of((long long)(seconds * 1e9));
    while (cpu_budget_lasts(&budget))
        for (unsigned i = 0; i < 100000; i++)
            state = state * 5 + i;
}

#endif
