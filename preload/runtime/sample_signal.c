#include "runtime/sample_signal.h"

#include "arch/cpu.h"
#include "base/syscall.h"

enum { KERNEL_SA_RESTORER = 0x04000000 };

typedef void handler_fn(int, siginfo_t *, void *);

struct kernel_action {
    handler_fn *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static void (*take_sample)(ucontext_t *);
static struct kernel_action displaced; /* what the signal would do without us */
static _Atomic bool libc_has_installed;

static void on_signal(int number, siginfo_t *info, void *context)
{
    handler_fn *other = displaced.handler;
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &displaced)
        take_sample(context);
    else if ((uintptr_t)other > (uintptr_t)SIG_IGN)
        other(number, info, context);
}

void sample_signal_install(void (*on_sample)(ucontext_t *))
{
    take_sample = on_sample;
    sample_signal_reclaim();
}

bool sample_signal_is_installed(void)
{
    return take_sample;
}

void sample_signal_reclaim(void)
{
    struct kernel_action found = { 0 };
    const struct kernel_action ours = { on_signal,
                                        SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER,
                                        cpu_signal_return, UINT64_MAX };
    if (!take_sample || libc_has_installed)
        return;
    sys_call(SYS_rt_sigaction, SAMPLE_SIGNAL, NULL, &found, KERNEL_SIGSET_BYTES);
    if (found.handler == on_signal)
        return;
    displaced = found;
    libc_has_installed = (uintptr_t)found.handler > (uintptr_t)SIG_IGN;
    sys_call(SYS_rt_sigaction, SAMPLE_SIGNAL, &ours, NULL, KERNEL_SIGSET_BYTES);
}

void sample_signal_change_action(const void *wanted, void *previous)
{
    struct kernel_action before = displaced;
    if (wanted)
        displaced = *(const struct kernel_action *)wanted;
    if (previous)
        *(struct kernel_action *)previous = before;
}

struct sigevent sample_signal_event(pid_t tid)
{
    return (struct sigevent){ .sigev_value.sival_ptr = &displaced,
                              .sigev_signo = SAMPLE_SIGNAL,
                              .sigev_notify = SIGEV_THREAD_ID,
                              ._sigev_un._tid = tid };
}
