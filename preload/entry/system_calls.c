/* syscall() and prctl(), by which a program can do most of what the other wrappers watch. */
#include "base/memory.h"
#include "base/signals.h"
#include "entry/closes.h"
#include "entry/memory_locks.h"
#include "entry/next.h"
#include "entry/protections.h"
#include "entry/retirement.h"
#include "entry/sandboxes.h"
#include "entry/signal_handlers.h"
#include "runtime/process.h"
#include "sampling/sample_signal.h"
#include "sampling/thread_name.h"
#include "shared/closing.h"
#include "store/activity.h"
#include "waits/waits.h"

#include <errno.h>
#include <linux/seccomp.h>

enum { ARGUMENTS = 6 };

/* Both are variadic, but on our architectures integers are passed the same way regardless. */
EXPORT long wrap_syscall(long number, long a, long b, long c, long d, long e,
                         long f) __asm__("syscall");
EXPORT int wrap_prctl(int option, long a, long b, long c, long d) __asm__("prctl");

static long pass_on(long number, const long *x)
{
    return NEXT(syscall)(number, x[0], x[1], x[2], x[3], x[4], x[5]);
}

/* After a seccomp filter any system call of ours might kill, and after PR_SET_TSC any hook. */
static bool forbids_us(long option, long value, long filter)
{
    if ((int)option == PR_SET_SECCOMP)
        return value == SECCOMP_MODE_STRICT || filter;
    return (int)option == PR_SET_TSC && value == PR_TSC_SIGSEGV;
}

/* libseccomp learns what the kernel offers from the errors of calls that cannot succeed. */
static bool may_start_sandbox(unsigned operation, unsigned flags, long filter)
{
    if (operation == SECCOMP_SET_MODE_STRICT)
        return !flags && !filter;
    return operation == SECCOMP_SET_MODE_FILTER && filter;
}

static void notice_naming(long option)
{
    if ((int)option == PR_SET_NAME)
        thread_names_will_change();
}

static long pass_on_finished(enum record_state state, long number, const long *x)
{
    bool finished = process_finish(state);
    long result = pass_on(number, x);
    if (finished && result < 0)
        process_resume();
    return result;
}

/* Both calls take the filter as their third argument. */
static bool installs_filter(long number, long a, long b, long filter)
{
    if (number == SYS_prctl)
        return (int)a == PR_SET_SECCOMP && b == SECCOMP_MODE_FILTER && filter;
    return number == SYS_seccomp && (unsigned)a == SECCOMP_SET_MODE_FILTER && filter;
}

static long pass_on_sandbox(long number, const long *x)
{
    bool is_filter = installs_filter(number, x[0], x[1], x[2]);
    if (is_filter)
        sandboxes_prepare();
    bool has_entered = retirement_enter_sandbox();
    long result = pass_on_finished(RECORD_SANDBOXED, number, x);
    if (result < 0 && has_entered)
        retirement_leave_sandbox();
    if (result >= 0 && is_filter)
        sandboxes_tell_of((const void *)x[2]);
    return result;
}

static long pass_on_exec(long number, long *x, int environment_argument)
{
    char *const *environment = (char *const *)x[environment_argument];
    x[environment_argument] = (long)SANDBOXES_ENVIRONMENT(environment);
    return pass_on_finished(RECORD_REPLACED, number, x);
}

static long pass_on_as_fork(long number, const long *x)
{
    process_before_fork();
    return process_after_fork(pass_on(number, x));
}

/* Takes our signal out of a set that is about to be blocked or waited for, as glibc does. */
static long pass_on_without_our_signal(long number, long *x, int set_argument)
{
    uintptr_t set = (uintptr_t)x[set_argument];
    uint64_t copy;
    if (memory_is_readable(set) && memory_is_readable(set + sizeof copy - 1)) {
        __builtin_memcpy(&copy, (const void *)set, sizeof copy);
        copy &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
        x[set_argument] = (long)&copy;
    }
    long result = pass_on(number, x);
    x[set_argument] = (long)set;
    return result;
}

/* Blocked, our signal would be pending, and would end the next wait that lifts the mask. */
static long change_mask(long *x)
{
    static _Thread_local bool seems_blocked;
    const uint64_t ours = SIGNAL_BIT(SAMPLE_SIGNAL);
    bool seemed_blocked = seems_blocked, has_set = memory_is_readable((uintptr_t)x[1]);
    bool names_ours = has_set && *(const uint64_t *)x[1] & ours;

    long result = (int)x[0] == SIG_UNBLOCK ? pass_on(SYS_rt_sigprocmask, x)
                                           : pass_on_without_our_signal(SYS_rt_sigprocmask, x, 1);
    if (!result && has_set && (names_ours || (int)x[0] == SIG_SETMASK))
        seems_blocked = names_ours && (int)x[0] != SIG_UNBLOCK;
    if (!result && x[2] && seemed_blocked)
        *(uint64_t *)x[2] |= ours;
    return result;
}

static __attribute__((noinline)) long watched_syscall(long number, long a, long b, long c, long d,
                                                      long e, long f)
{
    long x[ARGUMENTS] = { a, b, c, d, e, f };
    switch (number) {
    case SYS_close:
        if (!closes_must_hide((int)x[0]))
            break;
        errno = EBADF;
        return -1;
    case SYS_close_range:
        return closes_range((unsigned)x[0], (unsigned)x[1], (int)x[2]);
#ifdef SYS_fork
    case SYS_dup2:
#endif
    case SYS_dup3:
        closes_make_way((int)x[1]);
        break;
#ifdef SYS_fork
    case SYS_fork:
#endif
    case SYS_clone:
        return pass_on_as_fork(number, x);
    case SYS_exit_group:
        process_exit((int)x[0]);
        break;
    case SYS_execve:
        return pass_on_exec(number, x, 2);
    case SYS_execveat:
        return pass_on_exec(number, x, 3);
    case SYS_seccomp:
    case SYS_prctl:
        return pass_on_sandbox(number, x);
    case SYS_mlockall:
        return memory_locks_lock_all((int)x[0]);
    case SYS_sigaltstack:
        return signal_handlers_change_stack((const stack_t *)x[0], (stack_t *)x[1]);
    case SYS_rt_sigaction:
        if ((int)x[0] != SAMPLE_SIGNAL || !sample_signal_is_installed())
            return signal_handlers_change((int)x[0], (const void *)x[1], (void *)x[2]);
        sample_signal_change_action((const void *)x[1], (void *)x[2]);
        return 0;
    case SYS_rt_sigprocmask:
        return change_mask(x);
    case SYS_rt_sigtimedwait:
        return pass_on_without_our_signal(number, x, 0);
    case SYS_signalfd4:
        return pass_on_without_our_signal(number, x, 1);
    default:
        if (protections_is_system_call(number))
            return protections_system_call(number, x);
    }
    return pass_on(number, x);
}

static bool is_watched(long number, long a, long b, long c, long d)
{
    switch (number) {
    case SYS_clone:
        return !b && process_clone_is_fork((unsigned long)a);
    case SYS_seccomp:
        return may_start_sandbox((unsigned)a, (unsigned)b, c);
    case SYS_prctl:
        return forbids_us(a, b, c);
    case SYS_rt_sigaction:
        return d == KERNEL_SIGSET_BYTES;
#ifdef SYS_fork
    case SYS_fork:
    case SYS_dup2:
#endif
    case SYS_dup3:
    case SYS_close:
    case SYS_close_range:
    case SYS_exit_group:
    case SYS_mlockall:
    case SYS_sigaltstack:
        return true;
    case SYS_rt_sigprocmask:
    case SYS_rt_sigtimedwait:
    case SYS_signalfd4:
        return sample_signal_is_installed();
    default:
        return false;
    }
}

/* Our patches outlast the recording, and so does what the next program must be told of filters. */
static bool is_always_watched(long number, long a, long b, long c)
{
    return protections_is_system_call(number) || number == SYS_execve || number == SYS_execveat ||
           installs_filter(number, a, b, c);
}

static __attribute__((noinline)) long timed_syscall(long number, long a, long b, long c, long d,
                                                    long e, long f)
{
    return TIMED(wait_call_of_system_call(number, b), a, NEXT(syscall)(number, a, b, c, d, e, f));
}

/* What is not watched goes on by a tail call: a clone onto a new stack could not return here. */
long wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_prctl)
        notice_naming(a);
    retirement_watch_system_call(number, a);
    if (is_always_watched(number, a, b, c) || (is_recording() && is_watched(number, a, b, c, d)))
        return watched_syscall(number, a, b, c, d, e, f);
    if (wait_call_of_system_call(number, b))
        return timed_syscall(number, a, b, c, d, e, f);
    return NEXT(syscall)(number, a, b, c, d, e, f);
}

int wrap_prctl(int option, long a, long b, long c, long d)
{
    notice_naming(option);
    if (forbids_us(option, a, b))
        return (int)pass_on_sandbox(SYS_prctl, (const long[ARGUMENTS]){ option, a, b, c, d });
    return NEXT(prctl)(option, a, b, c, d);
}
