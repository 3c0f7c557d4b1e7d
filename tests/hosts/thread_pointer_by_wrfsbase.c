/* Runs with a thread pointer of its own, which it sets with no system call.
 * arch: x86_64
 * threads: 4
 */
#include "own_code_scenario.h"

#include <sys/auxv.h>

enum { AUXILIARY_HWCAP2 = 26, HAS_FSGSBASE = 2 };

static void set(void *pointer)
{
    __asm__ volatile("wrfsbase %0" : : "r"(pointer) : "memory");
}

int main(void)
{
    if (!(getauxval(AUXILIARY_HWCAP2) & HAS_FSGSBASE))
        skip("this system does not allow wrfsbase");
    scenario_own_thread_pointer(set);
    return verdict();
}
