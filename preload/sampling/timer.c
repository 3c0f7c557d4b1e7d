#include "sampling/timer.h"

#include "base/debug.h"
#include "base/syscall.h"
#include "base/text.h"
#include "counting/policy.h"
#include "environment/settings.h"
#include "sampling/meter.h"
#include "sampling/sample_signal.h"
#include "store/store.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { NO_TIMER = -1, USUAL_TICK_US = 4000, START_UP_US = 1000 };

static _Atomic int leftover = NO_TIMER;

static bool runs_on_user_time;

/* The first Linux, as 100 times its major version plus its minor, that puts a timer's signal off
 * until the thread returns to user mode: CONFIG_POSIX_CPU_TIMERS_TASK_WORK. The builds of RHEL 8
 * and SLES 15 SP3 lack it. */
#if defined(__x86_64__)
enum { FIRST_KERNEL_TO_DEFER = 509 };
#else
enum { FIRST_KERNEL_TO_DEFER = 517 };
#endif

/* An older one signals straight from its tick, which ends a sleep that the thread is just
 * beginning. */
static bool signals_from_tick(void)
{
    const char *release = store_header()->kernel_release;
    char *rest;
    long version = 100 * strtol(release, &rest, 10);
    version += *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;
    return version && version < FIRST_KERNEL_TO_DEFER;
}

/* User time passes only in ticks that find the thread outside the kernel, so a timer on it is
 * safe. */
void timers_choose_clock(void)
{
    runs_on_user_time = signals_from_tick();
    if (runs_on_user_time)
        debug_log("Linux %s could interrupt a sleep, so samples follow user time",
                  store_header()->kernel_release);
}

/* A nohz_full core adds up user time at each entry to the kernel instead. Any such core counts,
 * since a thread may be moved to it. With none, the file is blank or says "(null)". */
bool timers_may_end_sleeps(void)
{
    char cores[64];
    return signals_from_tick() &&
           text_read_file("/sys/devices/system/cpu/nohz_full", cores, sizeof cores) &&
           cores[strcspn(cores, "0123456789")];
}

uint32_t timer_period_us(const struct thread *thread)
{
    return thread->sampler.search_us ? thread->sampler.search_us : settings.interval_us;
}

static struct timespec from_us(uint32_t us)
{
    return (struct timespec){ us / 1000000, us % 1000000 * 1000L };
}

static void set(const struct thread *thread, uint32_t first_us)
{
    if (thread->sampler.has_timer)
        sys_call(SYS_timer_settime, thread->sampler.timer, 0,
                 (&(struct itimerspec){ from_us(timer_period_us(thread)), from_us(first_us) }),
                 NULL);
}

void timer_run(struct thread *thread, bool running)
{
    set(thread, running && !thread->sampler.paused ? timer_period_us(thread) : 0);
}

void timer_hurry(struct thread *thread)
{
    set(thread, thread->sampler.paused ? 0 : 1);
}

void timer_keep_pace(struct thread *thread)
{
    uint32_t search_us = policy_next_period_us();
    if (search_us != thread->sampler.search_us) {
        thread->sampler.search_us = search_us;
        timer_run(thread, true);
    }
}

/* A timer is looked at only when the kernel's tick finds its thread running. If every thread waited
 * a whole interval, one that lives less would never be sampled. So threads take turns to wait for
 * the first tick, the second and so on, and short-lived ones are sampled in proportion to their
 * time. A process's first thread is left to start up, since many programs do little else. */
static uint32_t first_wait_us(const struct thread *thread)
{
    static _Atomic unsigned turn;
    if (thread->record->tid == store_header()->pid)
        return thread->sampler.search_us ? START_UP_US : timer_period_us(thread);
    unsigned ticks = (timer_period_us(thread) + USUAL_TICK_US - 1) / USUAL_TICK_US;
    return 1 + turn++ % ticks * USUAL_TICK_US;
}

void timer_attach(struct thread *thread)
{
    struct sigevent event = sample_signal_event((pid_t)thread->record->tid, thread->index);
    if (!sample_signal_is_installed())
        return;
    int clock = (runs_on_user_time ? meter_user_clock : meter_cpu_clock)(thread->record->tid);
    thread->sampler.has_timer = !sys_call(SYS_timer_create, clock, &event, &thread->sampler.timer);
    if (!thread->sampler.has_timer)
        thread->record->flags |= THREAD_NO_TIMER;
    thread->sampler.search_us = policy_first_period_us();
    set(thread, first_wait_us(thread));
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
