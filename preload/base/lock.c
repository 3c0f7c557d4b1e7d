#include "base/lock.h"

#include "base/syscall.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>

enum { OPEN, HELD, CONTENDED };

bool lock_try(struct lock *lock)
{
    int expected = OPEN;
    return atomic_compare_exchange_strong(&lock->word, &expected, HELD);
}

bool lock_within(struct lock *lock, unsigned milliseconds)
{
    if (lock_try(lock))
        return true;
    uint64_t end = sys_clock_ns(CLOCK_MONOTONIC) + milliseconds * UINT64_C(1000000);
    struct timespec deadline = { (time_t)(end / NS_PER_SECOND), (long)(end % NS_PER_SECOND) };
    while (atomic_exchange(&lock->word, CONTENDED) != OPEN)
        if (sys_call(SYS_futex, &lock->word, FUTEX_WAIT_BITSET_PRIVATE, CONTENDED, &deadline, NULL,
                     FUTEX_BITSET_MATCH_ANY) == -ETIMEDOUT)
            return false;
    return true;
}

void lock_release(struct lock *lock)
{
    if (atomic_exchange(&lock->word, OPEN) == CONTENDED)
        sys_call(SYS_futex, &lock->word, FUTEX_WAKE_PRIVATE, 1);
}
