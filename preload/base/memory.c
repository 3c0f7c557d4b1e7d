#include "base/memory.h"

#include "base/syscall.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>

void *memory_map(size_t bytes)
{
    long start = sys_call(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start < 0 ? NULL : (void *)start;
}

void memory_unmap(void *start, size_t bytes)
{
    sys_call(SYS_munmap, start, bytes);
}

/* The kernel touches a futex word for us and answers EFAULT where we would get a signal.
 * These two operations change nothing, and sandboxes allow futex. */

static int unwatched;

static long compare(uintptr_t address, uint32_t value)
{
    return sys_call(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unwatched, value);
}

bool memory_is_readable(uintptr_t address)
{
    long result = compare(address & ~(uintptr_t)3, 0);
    return result >= 0 || result == -EAGAIN;
}

bool memory_holds(uintptr_t address, uint32_t value)
{
    return compare(address, value) >= 0;
}

bool memory_reserve(void *address)
{
    return sys_call(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
                    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0;
}
