/* Makes its own code writable by each call that the C library has for it, and changes one byte of a
 * loop that has been hot. It also does so in children that inherit the hot loop.
 * arch: x86_64
 * threads: any
 */
#include "newer_libc.h"
#include "own_code.h"

static int protect_with_key(void *start, size_t bytes, int protection)
{
    return pkey_mprotect ? pkey_mprotect(start, bytes, protection, -1)
                         : mprotect(start, bytes, protection);
}

static int protect_with_key_by_syscall(void *start, size_t bytes, int protection)
{
    return syscall(SYS_pkey_mprotect, start, bytes, protection, -1) &&
           mprotect(start, bytes, protection);
}

static bool is_rewritten_when_hot(protect_fn *protect)
{
    return warms_up(accumulate, 1) && subtracts_once_rewritten(protect);
}

static bool is_rewritten_in_child(pid_t child)
{
    if (child == 0)
        _exit(!subtracts_once_rewritten(mprotect));
    return wait_for(child) == 0 && steps_by(accumulate, 1);
}

int main(void)
{
    CHECK_IN_CHILD("syscall", is_rewritten_when_hot(protect_by_syscall));
    CHECK_IN_CHILD("pkey_mprotect", is_rewritten_when_hot(protect_with_key));
    CHECK_IN_CHILD("pkey_mprotect by syscall", is_rewritten_when_hot(protect_with_key_by_syscall));
    check("warm", warms_up(accumulate, 1));
    check("in a child", is_rewritten_in_child(fork()));
    check("in a child of syscall", is_rewritten_in_child(fork_by_syscall()));
    check("mprotect", subtracts_once_rewritten(mprotect));
    check("warm again", warms_up(accumulate, -1));
    return verdict();
}
