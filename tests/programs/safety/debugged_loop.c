/* Gets a loop hot, says so, and then stays in it until a debugger sets must_stop, or for 20 s. */
#include "../../support/cpu_budget.h"

#include <limits.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile bool must_stop;
static volatile double half = 0.5;

__attribute__((noipa)) static double crunch(long steps)
{
    double x = 2;
    while (steps-- && !must_stop) {
        x = x * half + 1;
        __asm__ volatile("in_loop: nop" : : : "memory");
    }
    return x;
}

__attribute__((noipa)) static void announce_heat(void)
{
    puts("hot");
    fflush(stdout);
}

int main(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (struct cpu_budget budget = cpu_budget_of(100000000); cpu_budget_lasts(&budget);)
        crunch(100000);
    announce_heat();
    alarm(20);
    return crunch(LONG_MAX) != 2;
}
