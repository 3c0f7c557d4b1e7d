#include "runtime/seccomp.h"

#include "abi/environment.h"
#include "base/debug.h"
#include "base/loaded_symbols.h"
#include "base/syscall.h"
#include "base/text.h"
#include "runtime/seccomp_trial.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>

enum { STATUS_BYTES = 8192 };

/* From /proc/PID/status. Linux counts filters from 5.9 on. */
struct status {
    uint64_t mode, filters, parent, threads, session;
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

static struct status read_status(const char *path)
{
    char text[STATUS_BYTES];
    struct status status = { 0 };
    text_read_file(path, text, sizeof text);
    text_number_after(text, "\nSeccomp:", &status.mode);
    text_number_after(text, "\nSeccomp_filters:", &status.filters);
    text_number_after(text, "\nPPid:", &status.parent);
    text_number_after(text, "\nThreads:", &status.threads);
    text_number_after(text, "\nNSsid:", &status.session);
    return status;
}

static bool exists(const char *path)
{
    long file = sys_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && !sys_call(SYS_close, file);
}

/* A container's runtime is outside its namespace. So is a jail's, which leaves none of these. */
static bool was_started_by_container(char *const *environment)
{
    return (environment_get(environment, "container") ||
            environment_get(environment, "KUBERNETES_SERVICE_HOST") || exists("/.dockerenv") ||
            exists("/run/.containerenv")) &&
           !sys_call(SYS_getppid);
}

/* An older systemd sets only the second variable. */
static bool was_started_by_systemd(char *const *environment)
{
    const char *started = environment_get(environment, "SYSTEMD_EXEC_PID");
    uint64_t pid;
    if (started)
        return text_number_after(started, "", &pid) && pid == (uint64_t)sys_call(SYS_getpid);
    return environment_get(environment, "INVOCATION_ID") && sys_call(SYS_getppid) == 1;
}

static bool was_forked_under_filters(struct status own)
{
    char path[64] = "/proc/";
    text_append_number(path, sizeof path, own.parent);
    text_append(path, sizeof path, "/status");
    struct status parent = read_status(path);
    return own.mode && parent.mode == own.mode && parent.filters == own.filters;
}

static bool may_fork(char *const *environment, enum trial_policy policy, struct status own)
{
    if (policy == TRY_NEVER || own_call_in(forbidden, USE_TRIAL))
        return false;
    return policy == TRY_AS_SUPERVISOR ||
           parse_switch(environment_get(environment, ENV_TRY_SECCOMP)) ||
           was_forked_under_filters(own) || was_started_by_container(environment) ||
           was_started_by_systemd(environment);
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

    struct status own = read_status("/proc/thread-self/status");
    if (is_within(told, own) && policy != TRY_AS_SUPERVISOR) {
        debug_log("an earlier program has told what the seccomp filter forbids");
        scope = told;
        return;
    }
    is_untried = !may_fork(environment, policy, own) ||
                 !seccomp_trial(&forbidden, policy == TRY_AS_SUPERVISOR, own.threads != 1);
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
