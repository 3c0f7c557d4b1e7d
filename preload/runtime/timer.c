#include "runtime/timer.h"

#include "base/syscall.h"
#include "runtime/meter.h"
#include "runtime/sample_signal.h"
#include "runtime/settings.h"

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
