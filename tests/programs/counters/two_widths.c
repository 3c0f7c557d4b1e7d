/* two_widths: for 1 s, takes brief turns at scalar and at 128-bit double-precision division. */
#include "../../support/cpu_budget.h"

typedef double pair __attribute__((vector_size(16)));

int main(void)
{
    volatile double scalar = 1, divisor = 1;
    volatile pair vector = { 1, 1 }, divisors = { 1, 1 };
    struct cpu_budget budget = cpu_budget_of(1000000000);

    while (cpu_budget_lasts(&budget)) {
        for (int i = 0; i < 20000; i++)
            scalar = scalar / divisor / divisor / divisor / divisor;
        for (int i = 0; i < 20000; i++)
            vector = vector / divisors / divisors / divisors / divisors;
    }
    return 0;
}
