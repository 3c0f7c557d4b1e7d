#include "runtime/quiescence.h"

#include "base/syscall.h"
#include "base/text.h"
#include "environment/settings.h"
#include "sampling/meter.h"
#include "sampling/timer.h"
#include "shared/environment.h"

enum { POLL_NS = 1000000, MOST_POLLS = 1000, ENOUGH_SAMPLES = 2 };

static bool is_asleep_or_gone(uint32_t tid)
{
    char text[64];
    return !text_read_numbered_file("/proc/self/task/", tid, "/stat", text, sizeof text) ||
           text_after(text, ") S ") || text_after(text, ") Z ");
}

/* Its record stays where it is, even if the thread ends meanwhile. */
static const struct record_thread *record_of_other(const struct thread *thread)
{
    return thread == current_thread ? NULL : __atomic_load_n(&thread->record, __ATOMIC_RELAXED);
}

/* Reading a thread's CPU clock can make it miss the ticks that bring samples, so that serves only
 * where there are none. */
static bool has_left(struct thread *thread)
{
    const struct record_thread *record = record_of_other(thread);
    const struct sampler_state *sampler = &thread->sampler;
    if (!record || is_asleep_or_gone(record->tid))
        return true;
    if (!sampler->has_timer || sampler->paused)
        return sys_clock_ns(meter_cpu_clock(record->tid)) > sampler->retired_at_cpu_ns + POLL_NS;
    uint32_t taken = record->samples - sampler->retired_at_samples;
    if (taken && taken < ENOUGH_SAMPLES && settings.interval_us > DEFAULT_INTERVAL_US)
        timer_hurry(thread);
    return taken >= ENOUGH_SAMPLES;
}

void quiescence_wait(void)
{
    struct thread *thread;
    unsigned polls = 0;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        const struct record_thread *record = record_of_other(thread);
        if (!record)
            continue;
        thread->sampler.retired_at_samples = record->samples;
        thread->sampler.retired_at_cpu_ns = sys_clock_ns(meter_cpu_clock(record->tid));
        timer_hurry(thread);
    }
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));)
        while (!has_left(thread) && polls++ < MOST_POLLS)
            sys_call(SYS_nanosleep, (&(struct timespec){ 0, POLL_NS }), NULL);
}
