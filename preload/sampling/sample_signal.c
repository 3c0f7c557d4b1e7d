#include "sampling/sample_signal.h"

#include "cpu/cpu.h"

enum { KERNEL_SA_RESTORER = 0x04000000 };

/* The upper half of the value that our timers send. The lower is the thread's index. */
enum { TIMER_MARK = 0x74616368 };

static sample_fn *take_sample;
static struct kernel_action displaced; /* what the signal would do without us */
static _Atomic bool libc_has_installed;

void cpu_sample_arrived(int number, siginfo_t *info, void *context)
{
    uintptr_t other = displaced.handler, value = (uintptr_t)info->si_value.sival_ptr;
    if (info->si_code == SI_TIMER && value >> 32 == TIMER_MARK)
        take_sample(context, (unsigned)value);
    else if (signal_is_handler(other))
        ((void (*)(int, siginfo_t *, void *))other)(number, info, context);
}

void sample_signal_install(sample_fn *on_sample)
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
    const struct kernel_action ours = { (uintptr_t)cpu_sample_entry,
                                        SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER,
                                        cpu_signal_return, UINT64_MAX };
    if (!take_sample || libc_has_installed)
        return;
    struct kernel_action found = signal_swap_action(SAMPLE_SIGNAL, NULL);
    if (found.handler == ours.handler)
        return;
    displaced = found;
    libc_has_installed = signal_is_handler(found.handler);
    signal_swap_action(SAMPLE_SIGNAL, &ours);
}

void sample_signal_change_action(const struct kernel_action *wanted, struct kernel_action *previous)
{
    struct kernel_action before = displaced;
    if (wanted)
        displaced = *wanted;
    if (previous)
        *previous = before;
}

struct sigevent sample_signal_event(pid_t tid, unsigned thread_index)
{
    return (struct sigevent){ .sigev_value.sival_ptr =
                                  (void *)((uintptr_t)TIMER_MARK << 32 | thread_index),
                              .sigev_signo = SAMPLE_SIGNAL,
                              .sigev_notify = SIGEV_THREAD_ID,
                              ._sigev_un._tid = tid };
}
