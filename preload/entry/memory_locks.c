#include "entry/memory_locks.h"

#include "base/mappings.h"
#include "base/own_memory.h"
#include "base/syscall.h"
#include "entry/next.h"
#include "environment/seccomp.h"
#include "store/activity.h"

#include <errno.h>

WRAPPER(mlockall);

struct visit {
    bool locks;
    int lock_flags;
    size_t bytes;
};

/* The program's part of a mapping. The kernel merges neighbours, so ours can lie within one. */
static bool visit_mapping(const struct mapping *mapping, void *context)
{
    struct visit *visit = context;
    if ((intptr_t)mapping->pages.start < 0) /* [vsyscall] is the kernel's */
        return false;
    for (uintptr_t at = mapping->pages.start; at < mapping->pages.end;) {
        struct span ours = own_memory_next(at);
        uintptr_t end = ours.start < mapping->pages.end ? ours.start : mapping->pages.end;
        if (at < end) {
            visit->bytes += end - at;
            /* As in mlockall, pages that cannot be filled are no error. */
            if (visit->locks)
                sys_call(SYS_mlock2, at, end - at, visit->lock_flags);
        }
        at = ours.end;
    }
    return true;
}

/* Returns the size of the program's mappings. */
static size_t visit_mappings(long maps, bool locks, int lock_flags)
{
    struct visit visit = { locks, lock_flags, 0 };
    sys_call(SYS_lseek, maps, 0, SEEK_SET);
    mappings_each(maps, visit_mapping, &visit);
    return visit.bytes;
}

static void unlock_ours(void)
{
    for (struct span ours = own_memory_next(0); ours.start < ours.end;
         ours = own_memory_next(ours.end))
        sys_call(SYS_munlock, ours.start, ours.end - ours.start);
}

/* The kernel is asked first, in a way that fills nothing. It refuses if the whole address space
 * exceeds the limit, ours included; then the program's own size decides. */
static long lock_program(long maps, int flags)
{
    long result = sys_call(SYS_mlockall, flags | MCL_ONFAULT);
    if (result == -ENOMEM && visit_mappings(maps, false, 0) <= sys_limit(RLIMIT_MEMLOCK))
        result = sys_call(SYS_munlockall);
    if (result)
        return result;
    if (flags & MCL_FUTURE)
        sys_call(SYS_mlockall, flags & ~MCL_CURRENT);
    unlock_ours();
    visit_mappings(maps, true, flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
    return 0;
}

int memory_locks_lock_all(int flags)
{
    if (seccomp_forbidden_call(USE_LOCKING))
        return NEXT(mlockall)(flags);
    if (flags & MCL_FUTURE)
        own_memory_expect_locking();
    if (!(flags & MCL_CURRENT))
        return NEXT(mlockall)(flags);
    long maps = mappings_open();
    long result = maps < 0 ? sys_call(SYS_mlockall, flags) : lock_program(maps, flags);
    if (maps < 0)
        unlock_ours();
    else
        sys_call(SYS_close, maps);
    if (result)
        errno = (int)-result;
    return result ? -1 : 0;
}

int wrap_mlockall(int flags)
{
    return is_recording() ? memory_locks_lock_all(flags) : NEXT(mlockall)(flags);
}
