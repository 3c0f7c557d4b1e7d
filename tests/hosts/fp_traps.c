/* Unmasks every floating-point exception, inexact included, does only exact
 * arithmetic, and leaves the traps enabled through thread and process exit.
 * hook: ldexp
 * threads: 2
 */
#include "host.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>

static int enabled, failures;

static void *work(void *name)
{
    volatile double three = 3.0;
    compute_for_ms(50);
    int product = (int)ldexp(three, 4);
    int kept = fegetexcept() == enabled;
    printf("%s: result %d, traps %s\n", (char *)name, product, kept ? "kept" : "changed");
    failures += product != 48 || !kept;
    return NULL;
}

int main(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    if (feenableexcept(FE_ALL_EXCEPT) != -1)
        enabled = FE_ALL_EXCEPT;
    run_thread(work, (char[]){ "worker" });
    work((char[]){ "main" });
    return failures != 0;
}
