/* Runs with a thread pointer of its own, as a library OS does, set by arch_prctl and by syscall().
 * arch: x86_64
 * threads: 7
 */
#include "own_code_scenario.h"

#include <asm/prctl.h>
#include <sys/syscall.h>

int arch_prctl(int code, void *address);

static void set_by_function(void *pointer)
{
    require("arch_prctl", arch_prctl(ARCH_SET_FS, pointer) == 0);
}

static void set_by_syscall(void *pointer)
{
    require("arch_prctl", syscall(SYS_arch_prctl, ARCH_SET_FS, pointer) == 0);
}

int main(void)
{
    scenario_own_thread_pointer(set_by_function);
    scenario_own_thread_pointer(set_by_syscall);
    return verdict();
}
