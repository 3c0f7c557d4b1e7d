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
    uint64_t mode, filters, parent, threads;
};

static bool is_examined, is_untried;
static call_set forbidden;
static uint64_t filter_count;

static struct status read_status(const char *path)
{
    char text[STATUS_BYTES];
    struct status status = { 0 };
    text_read_file(path, text, sizeof text);
    text_number_after(text, "\nSeccomp:", &status.mode);
    text_number_after(text, "\nSeccomp_filters:", &status.filters);
    text_number_after(text, "\nPPid:", &status.parent);
    text_number_after(text, "\nThreads:", &status.threads);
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

/* The first variable came with systemd 248. */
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

/* The value is HIGH:LOW, the halves of the set of forbidden calls. If no other call is forbidden,
 * a comma and the count of filters follow. Returns that count, or 0. */
static uint64_t take_what_was_told(char *const *environment)
{
    const char *told = environment_get(environment, ENV_SECCOMP_SEEN);
    uint64_t high, low, filters = 0;
    if (told && text_number_after(told, "", &high) && text_number_after(told, ":", &low)) {
        forbidden |= (call_set)high << 64 | low;
        text_number_after(told, ",", &filters);
    }
    return filters;
}

void seccomp_examine(char *const *environment, enum trial_policy policy)
{
    if (is_examined)
        return;
    is_examined = true;
    uint64_t filters_told = take_what_was_told(environment);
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
    filter_count = own.filters;
    if (filters_told && (!own.filters || own.filters == filters_told)) {
        debug_log("a profiled program has read the seccomp filter");
        return;
    }
    is_untried = !may_fork(environment, policy, own) ||
                 !seccomp_trial(&forbidden, policy == TRY_AS_SUPERVISOR, own.threads != 1);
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

char *seccomp_add_filter(call_set calls)
{
    static char entry[96] = ENV_SECCOMP_SEEN "=";
    char value[sizeof entry - sizeof ENV_SECCOMP_SEEN] = "";

    forbidden |= calls;
    filter_count++;
    text_append_number(value, sizeof value, (uint64_t)(forbidden >> 64));
    text_append(value, sizeof value, ":");
    text_append_number(value, sizeof value, (uint64_t)forbidden);
    if (is_examined && !is_untried) {
        text_append(value, sizeof value, ",");
        text_append_number(value, sizeof value, filter_count);
    }
    __builtin_memcpy(entry + sizeof ENV_SECCOMP_SEEN, value, sizeof value);
    return entry;
}
