/* Runs with a thread pointer of its own, which it sets with a syscall instruction.
 * arch: x86_64
 * threads: 4
 */
#include "own_code_scenario.h"

#include <asm/prctl.h>
#include <sys/syscall.h>

static void set(void *pointer)
{
    long result = SYS_arch_prctl;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"((long)ARCH_SET_FS), "S"(pointer)
                     : "rcx", "r11", "memory");
}

int main(void)
{
    scenario_own_thread_pointer(set);
    return verdict();
}
