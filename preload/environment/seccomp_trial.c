#include "environment/seccomp_trial.h"

#include "base/signals.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* Shared with the child. */
struct progress {
    unsigned next;
    bool is_in_call, will_supervise;
    call_set forbidden;
};

static bool is_worth_trying(const volatile struct progress *progress, const struct own_call *call)
{
    return !call->cannot_be_tried && !own_call_in(progress->forbidden, call->use) &&
           (call->use != USE_SUPERVISING || progress->will_supervise);
}

static __attribute__((noreturn)) void try_calls(volatile struct progress *progress)
{
    if (sys_call(SYS_prctl, PR_SET_DUMPABLE, 0))
        sys_call(SYS_prlimit64, 0, RLIMIT_CORE, (&(struct rlimit){ 0, 0 }), NULL);
    for (; progress->next < own_call_count; progress->next++) {
        const struct own_call *call = &own_calls[progress->next];
        const long *x = call->arguments;
        if (!is_worth_trying(progress, call))
            continue;
        progress->is_in_call = true;
        long result = sys_call6(call->number, x[0], x[1], x[2], x[3], x[4], x[5]);
        progress->is_in_call = false;
        if (result < 0 && own_call_is_refused(call, -result))
            progress->forbidden |= (call_set)1 << progress->next;
    }
    for (;;)
        sys_call(SYS_exit_group, 0);
}

static bool has_more_to_try(const volatile struct progress *progress)
{
    for (unsigned i = progress->next; i < own_call_count; i++)
        if (is_worth_trying(progress, &own_calls[i]))
            return !own_call_in(progress->forbidden, USE_RECORD);
    return false;
}

/* Signals are blocked, so a trap ends a child just as a kill does. */
static bool run_children(volatile struct progress *progress, int exit_signal)
{
    while (has_more_to_try(progress)) {
        long child = sys_call(SYS_clone, exit_signal);
        if (child < 0)
            return false;
        if (!child)
            try_calls(progress);
        sys_call(SYS_wait4, child, NULL, __WALL, NULL);
        if (!progress->is_in_call)
            return !has_more_to_try(progress);
        progress->is_in_call = false;
        progress->forbidden |= (call_set)1 << progress->next;
    }
    return true;
}

/* After unshare(CLONE_NEWPID) a first child would be the namespace's init, and its end would leave
 * the program unable to fork. Until there is an init, that link leads nowhere. */
static bool children_get_new_pids(void)
{
    struct stat own = { 0 }, theirs = { 0 };
    sys_call(SYS_newfstatat, AT_FDCWD, "/proc/thread-self/ns/pid", &own, 0);
    sys_call(SYS_newfstatat, AT_FDCWD, "/proc/thread-self/ns/pid_for_children", &theirs, 0);
    return own.st_ino != theirs.st_ino;
}

static bool is_childless(void)
{
    char first;
    long file = sys_call(SYS_openat, AT_FDCWD, "/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_empty = !sys_call(SYS_read, file, &first, 1);
    sys_call(SYS_close, file);
    return is_empty;
}

/* While SIGCHLD is ignored, the kernel reaps a child without adding it to RUSAGE_CHILDREN. But it
 * would reap the program's too, and drop a pending SIGCHLD. Where there may be either, our children
 * send no signal instead, and leave their few microseconds in that sum. */
static bool run_unnoticed(struct progress *progress, bool has_other_threads)
{
    struct kernel_action ignore = { .handler = (uintptr_t)SIG_IGN }, action = { 0 };
    uint64_t mask = signals_block_all();
    bool ignores = !has_other_threads && !(mask & SIGNAL_BIT(SIGCHLD)) && is_childless() &&
                   !sys_call(SYS_rt_sigaction, SIGCHLD, &ignore, &action, KERNEL_SIGSET_BYTES);
    bool is_done = run_children(progress, ignores ? SIGCHLD : 0);
    if (ignores)
        signal_swap_action(SIGCHLD, &action);
    signals_restore(mask);
    return is_done;
}

bool seccomp_trial(call_set *forbidden, bool will_supervise, bool has_other_threads)
{
    if (children_get_new_pids())
        return false;
    long page = sys_call(SYS_mmap, NULL, sizeof(struct progress), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page < 0)
        return false;
    struct progress *progress = (struct progress *)page;
    *progress = (struct progress){ .will_supervise = will_supervise, .forbidden = *forbidden };
    bool is_done = run_unnoticed(progress, has_other_threads);
    *forbidden = progress->forbidden;
    sys_call(SYS_munmap, page, sizeof *progress);
    return is_done;
}
