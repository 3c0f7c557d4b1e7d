#include "entry/thread_pointers.h"

#include "arch/code_counter.h"
#include "base/toolbox.h"
#include "entry/next.h"
#include "runtime/process.h"

#include <sys/syscall.h>

static void retire_copies(void *unused)
{
    (void)unused;
    if (!toolbox_lock_to_undo())
        return;
    code_counter_retire_all();
    toolbox_unlock();
}

/* The loader unmaps no library while it is listing them. */
static int retire_while_listing(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module;
    (void)size;
    process_run(retire_copies, unused);
    return 1;
}

/* After the first time, the pointer may be the program's, so this must use no thread's storage. */
void thread_pointer_will_change(void)
{
    if (code_counter_notice_thread_pointer() && code_counter_has_copies)
        NEXT(dl_iterate_phdr)(retire_while_listing, NULL);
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
