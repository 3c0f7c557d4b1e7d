#include "entry/thread_pointers.h"

#include "arch/code_counter.h"
#include "entry/next.h"
#include "entry/retirement.h"

#include <sys/syscall.h>

/* After the first time, the pointer may be the program's, so this must use no thread's storage. */
void thread_pointer_will_change(void)
{
    if (code_counter_notice_thread_pointer())
        retirement_retire_copies();
}

#ifdef SYS_arch_prctl
#include <asm/prctl.h>

void thread_pointers_watch(long number, long first)
{
    if (number == SYS_arch_prctl && (int)first == ARCH_SET_FS)
        thread_pointer_will_change();
}

EXPORT int wrap_arch_prctl(int option, unsigned long address) __asm__("arch_prctl");

int wrap_arch_prctl(int option, unsigned long address)
{
    thread_pointers_watch(SYS_arch_prctl, option);
    return (int)NEXT(syscall)(SYS_arch_prctl, option, address);
}
#else
void thread_pointers_watch(long number, long first)
{
    (void)number;
    (void)first;
}
#endif
