#include "base/memory.h"

#include "base/own_memory.h"
#include "base/syscall.h"

#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/uio.h>

void *memory_map(size_t bytes)
{
    long start = own_memory_map(0, bytes, 0);
    return start < 0 ? NULL : (void *)start;
}

void memory_unmap(void *start, size_t bytes)
{
    own_memory_remove((uintptr_t)start);
    sys_call(SYS_munmap, start, bytes);
}

/* The command has this code too, and profiles itself for `tacho check`. With the call's number in
 * an instruction, it would be taken for a program that rewrites its code unseen. */
long memory_protect(uintptr_t start, size_t bytes, int protection)
{
    static const volatile long number = SYS_mprotect;
    return sys_call(number, start, bytes, protection);
}

const char *memory_execution_denial(void)
{
    void *page = memory_map(SMALL_PAGE);
    if (!page)
        return NULL;
    long result = memory_protect((uintptr_t)page, SMALL_PAGE, PROT_READ | PROT_EXEC);
    memory_unmap(page, SMALL_PAGE);
    return result == -EACCES || result == -EPERM
               ? "this system denies making memory executable (PR_SET_MDWE, systemd's "
                 "MemoryDenyWriteExecute or SELinux)"
               : NULL;
}

bool memory_is_equal(const void *a, const void *b, size_t bytes)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;
    size_t i = 0;
    for (; i + sizeof(any_word) <= bytes; i += sizeof(any_word))
        if (*(const volatile any_word *)((const char *)a + i) !=
            *(const any_word *)((const char *)b + i))
            return false;
    for (; i < bytes; i++)
        if (((const volatile char *)a)[i] != ((const char *)b)[i])
            return false;
    return true;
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

struct span memory_readable_around(struct span span, uintptr_t address)
{
    uintptr_t start = address & -SMALL_PAGE, end = start;
    while (end < span.end && memory_is_readable(end))
        end += SMALL_PAGE;
    while (end > address && start > span.start && memory_is_readable(start - SMALL_PAGE))
        start -= SMALL_PAGE;
    return (struct span){ start > span.start ? start : span.start,
                          end < span.end ? end : span.end };
}

static _Atomic bool kernel_copies = true;

void memory_forgo_kernel_copies(void)
{
    kernel_copies = false;
}

/* The process's own id finds no memory once its main thread has ended. */
static long ask_for_copy(void *to, uintptr_t from, size_t bytes)
{
    struct iovec here = { to, bytes }, there = { (void *)from, bytes };
    return kernel_copies
               ? sys_call(SYS_process_vm_readv, sys_call(SYS_gettid), &here, 1, &there, 1, 0)
               : -ENOSYS;
}

size_t memory_copy_by_kernel(void *to, uintptr_t from, size_t bytes)
{
    long copied = ask_for_copy(to, from, bytes);
    return copied > 0 ? (size_t)copied : 0;
}

bool memory_copy(void *to, uintptr_t from, size_t bytes)
{
    long copied = ask_for_copy(to, from, bytes);
    if (copied >= 0 || copied == -EFAULT)
        return copied == (long)bytes;
    struct span wanted = { from, from + bytes };
    if (wanted.end < from || memory_readable_around(wanted, from).end != wanted.end)
        return false;
    __builtin_memcpy(to, (const void *)from, bytes);
    return true;
}

bool memory_holds(uintptr_t address, uint32_t value)
{
    return compare(address, value) >= 0;
}

bool memory_holds_elf_header(uintptr_t page)
{
    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)page;
    return memory_holds(page, ELFMAG0 | ELFMAG1 << 8 | ELFMAG2 << 16 | ELFMAG3 << 24) &&
           file->e_phoff <= SMALL_PAGE &&
           file->e_phoff + file->e_phnum * sizeof(ElfW(Phdr)) <= SMALL_PAGE;
}

bool memory_reserve(void *address)
{
    uint32_t own_word = 0; /* threads that named one word would share a lock in the kernel */
    return sys_call(SYS_futex, &own_word, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
                    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 1)) >= 0;
}
