#include "runtime/timer.h"

#include "base/syscall.h"
#include "runtime/meter.h"
#include "runtime/sample_signal.h"
#include "runtime/settings.h"

#include <stdatomic.h>

enum { NO_TIMER = -1 };

static _Atomic int leftover = NO_TIMER;

void timer_run(struct thread *thread, bool running)
{
    uint32_t us = running && !thread->sampler.paused ? settings.interval_us : 0;
    struct timespec period = { us / 1000000, us % 1000000 * 1000L };
    if (thread->sampler.has_timer)
        sys_call(SYS_timer_settime, thread->sampler.timer, 0,
                 (&(struct itimerspec){ period, period }), NULL);
}

void timer_attach(struct thread *thread)
{
    struct sigevent event = sample_signal_event((pid_t)thread->record->tid);
    if (!sample_signal_is_installed())
        return;
    thread->sampler.has_timer = !sys_call(SYS_timer_create, meter_cpu_clock(thread->record->tid),
                                          &event, &thread->sampler.timer);
    if (!thread->sampler.has_timer)
        thread->record->flags |= THREAD_NO_TIMER;
    timer_run(thread, true);
}

void timer_detach(struct thread *thread)
{
    if (thread->sampler.has_timer)
        sys_call(SYS_timer_delete, thread->sampler.timer);
    thread->sampler.has_timer = false;
}

static void replace_leftover(int timer)
{
    int previous = atomic_exchange(&leftover, timer);
    if (previous != NO_TIMER)
        sys_call(SYS_timer_delete, previous);
}

void timer_leave_behind(struct thread *thread)
{
    if (thread->sampler.has_timer)
        replace_leftover(thread->sampler.timer);
    thread->sampler.has_timer = false;
}

void timer_delete_leftover(void)
{
    replace_leftover(NO_TIMER);
}

void timers_after_fork(void)
{
    leftover = NO_TIMER;
}
