#include "environment/seccomp.h"

#include "base/debug.h"
#include "base/syscall.h"
#include "base/text.h"
#include "environment/seccomp_trial.h"
#include "loader/loaded_symbols.h"
#include "shared/environment.h"

#include <errno.h>
#include <sys/prctl.h>

enum { STATUS_BYTES = 8192 };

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
