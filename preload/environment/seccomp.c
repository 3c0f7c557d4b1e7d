#include "environment/seccomp.h"

#include "base/debug.h"
#include "base/signals.h"
#include "base/syscall.h"
#include "base/text.h"
#include "loader/loaded_symbols.h"
#include "shared/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { STATUS_BYTES = 8192 };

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

/* Tries our calls in children that the program cannot notice, and adds the forbidden ones to the
 * set. False if they could not all be tried. A child has a copy of our memory and not a share,
 * because before Linux 5.16 a fatal SIGSYS kills all who share it. */
static bool run_trial(call_set *forbidden, bool will_supervise, bool has_other_threads)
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

/* From /proc. Linux counts filters from 5.9 on. */
struct status {
    uint64_t filters, threads, session;
};

/* When the set of forbidden calls is known to be whole. An environment can travel to a process
 * with other filters, as a batch job's does, so what a trial found holds only in its session. */
struct scope {
    uint64_t filters, session;
    bool has_session;
};

static bool is_examined, is_untried, has_news;
static call_set forbidden;
static struct scope scope;
static char entry[128] = ENV_SECCOMP_SEEN "=";

static struct status read_status(void)
{
    char text[STATUS_BYTES];
    struct status status = { 0 };
    text_read_file("/proc/thread-self/status", text, sizeof text);
    text_number_after(text, "\nSeccomp_filters:", &status.filters);
    text_number_after(text, "\nThreads:", &status.threads);
    text_number_after(text, "\nNSsid:", &status.session);
    return status;
}

/* The value is HIGH:LOW[,FILTERS[@SESSION]]: the halves of the set, and its scope. */
static struct scope take_what_was_told(char *const *environment)
{
    const char *value = environment_get(environment, ENV_SECCOMP_SEEN);
    struct scope told = { 0 };
    uint64_t high, low;
    if (value && text_number_after(value, "", &high) && text_number_after(value, ":", &low)) {
        forbidden |= (call_set)high << 64 | low;
        text_number_after(value, ",", &told.filters);
        told.has_session = text_number_after(value, "@", &told.session);
    }
    return told;
}

static void append(char *value, size_t size, const char *mark, uint64_t number)
{
    text_append(value, size, mark);
    text_append_number(value, size, number);
}

/* Returns the entry's value. */
static const char *write_entry(void)
{
    char value[sizeof entry - sizeof ENV_SECCOMP_SEEN] = "";
    append(value, sizeof value, "", (uint64_t)(forbidden >> 64));
    append(value, sizeof value, ":", (uint64_t)forbidden);
    if (is_examined && !is_untried) {
        append(value, sizeof value, ",", scope.filters);
        if (scope.has_session)
            append(value, sizeof value, "@", scope.session);
    }
    return __builtin_memcpy(entry + sizeof ENV_SECCOMP_SEEN, value, sizeof value);
}

/* Where the kernel does not count filters, a parent that read one must be taken at its word. */
static bool is_within(struct scope told, struct status own)
{
    if (told.has_session)
        return told.session == own.session && told.filters == own.filters;
    return told.filters && (!own.filters || own.filters == told.filters);
}

void seccomp_examine(char *const *environment, enum trial_policy policy)
{
    if (is_examined)
        return;
    is_examined = true;
    struct scope told = take_what_was_told(environment);
    if (own_call_in(forbidden, USE_ASKING))
        return;

    /* What we were told may be about another thread's filter, or another host's. */
    long mode = sys_call(SYS_prctl, PR_GET_SECCOMP);
    if (!mode || mode == -EINVAL) {
        forbidden = 0;
        return;
    }
    if (own_call_in(forbidden, USE_RECORD))
        return;

    struct status own = read_status();
    if (is_within(told, own) && policy != TRY_AS_SUPERVISOR) {
        debug_log("an earlier program has told what the seccomp filter forbids");
        scope = told;
        return;
    }
    is_untried = policy == TRY_NEVER || own_call_in(forbidden, USE_TRIAL) ||
                 !run_trial(&forbidden, policy == TRY_AS_SUPERVISOR, own.threads != 1);
    scope = (struct scope){ own.filters, own.session, own.filters != 0 };
    has_news = !is_untried && own.filters;
    debug_log("the seccomp filter %s", is_untried ? "cannot be tried safely" : "was tried");
}

const char *seccomp_forbidden_call(enum call_use use)
{
    return own_call_in(forbidden, use);
}

/* fstatat became a function in the glibc that began to call faccessat2. */
const char *seccomp_call_against_recording(void)
{
    const char *call = own_call_in(forbidden, USE_ASKING);
    call = call ? call : own_call_in(forbidden, USE_RECORD);
    if (!call && own_call_in(forbidden, USE_NEWER_LIBC) && loaded_symbol("fstatat"))
        return own_call_in(forbidden, USE_NEWER_LIBC);
    return call;
}

bool seccomp_is_untried(void)
{
    return is_untried;
}

const char *seccomp_news(void)
{
    return has_news ? write_entry() : NULL;
}

char *seccomp_add_filter(call_set calls)
{
    forbidden |= calls;
    scope.filters++;
    has_news = false;
    write_entry();
    return entry;
}
