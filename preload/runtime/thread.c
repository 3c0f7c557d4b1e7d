#include "runtime/thread.h"

#include "base/syscall.h"
#include "base/text.h"
#include "base/vdso.h"
#include "counters/descriptors.h"
#include "counters/selection.h"
#include "runtime/activity.h"
#include "runtime/calls.h"
#include "runtime/credit.h"
#include "runtime/meter.h"
#include "runtime/region_names.h"
#include "runtime/sample_signal.h"
#include "runtime/sample_stack.h"
#include "runtime/scheduling.h"
#include "runtime/thread_name.h"
#include "runtime/timer.h"
#include "store/store.h"

#include <limits.h>
#include <pthread.h>

enum { WORTH_PROBING_NS = 200000, WORTH_ASKING_NS = 2000000, FINISH_PATIENCE_MS = 200 };

struct beginning {
    struct thread *thread;
    enum thread_origin origin;
};

static pthread_key_t exit_key;
static _Thread_local bool has_ended;

/* A thread's start and end lie outside the program's code, with the stack empty. Only PAPI needs
 * more room and care than that, and blocking signals for it is a good part of a thread's cost. */
static bool run_at_edge(struct thread *thread, void (*function)(void *), void *argument)
{
    if (selection.count)
        return thread_run(thread, function, argument);
    if (!lock_within(&thread->lock, FINISH_PATIENCE_MS))
        return false;
    function(argument);
    lock_release(&thread->lock);
    return true;
}

/* The C library knows a new thread's id, and gives it away in that of the thread's CPU clock. */
static uint32_t own_tid(enum thread_origin origin)
{
    clockid_t clock;
    if (origin == THREAD_NEW && !pthread_getcpuclockid(pthread_self(), &clock))
        return ~(uint32_t)clock >> 3;
    return (uint32_t)sys_call(SYS_gettid);
}

static void take_final_reading(struct thread *thread, bool is_self, enum probing probing)
{
    struct record_thread *record = thread->record;
    if (!meter_update(thread, probing))
        return;
    credit_measured_calls(thread);
    bool worth_asking = !is_self || record->last.ns - record->start.ns >= WORTH_ASKING_NS;
    if (worth_asking)
        scheduling_finish(thread, is_self);
    if (is_self)
        thread_name_refresh(record, worth_asking);
    else
        thread_name_read(record);
}

static void end(void *argument)
{
    struct thread *thread = argument;
    struct record_thread *record = thread->record;
    bool was_brief = vdso_now_ns() - record->start.ns < WORTH_PROBING_NS;

    if (was_brief)
        timer_leave_behind(thread);
    else
        timer_detach(thread);
    if (!is_recording())
        return;
    calls_drop_dead(thread, 0, UINTPTR_MAX);
    take_final_reading(thread, true, was_brief ? PROBE_NEVER : PROBE_IF_STALE);
    meter_stop(thread);
    sampled_threads -= record->samples != 0;
    record->flags |= THREAD_ENDED;
    thread->record = NULL;
}

/* A key's destructor runs on return, pthread_exit and cancellation alike. Setting the key again
 * puts it after the program's own destructors, short of the last round, which sanitizers use. */
static void on_thread_exit(void *argument)
{
    struct thread *thread = argument;
    if (!is_recording())
        return;
    if (++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 2) {
        current_thread = NULL;
        pthread_setspecific(exit_key, thread);
        current_thread = thread;
        return;
    }
    current_thread = NULL;
    has_ended = true;
    if (run_at_edge(thread, end, thread) && sample_stack_withdraw(thread, true))
        thread_state_give_back(thread);
}

bool threads_initialise(void)
{
    return !pthread_key_create(&exit_key, on_thread_exit);
}

struct thread *thread_prepare(void *(*routine)(void *), void *argument)
{
    const struct thread *creator = current_thread;
    struct thread *thread = is_recording() ? thread_state_take() : NULL;
    if (!thread)
        return NULL;
    thread->routine = routine;
    thread->argument = argument;
    if (creator) {
        if (routine)
            text_append(thread->inherited_name, sizeof thread->inherited_name,
                        creator->record->name);
        bool in_blas = creator->calls.blas_depth;
        thread->calls.born_in = in_blas ? creator : creator->calls.born_in;
        thread->calls.born_in_serial =
            in_blas ? creator->calls.blas_serial : creator->calls.born_in_serial;
    }
    return thread;
}

static size_t record_bytes(void)
{
    return sizeof(struct record_thread) + meter_words() * sizeof(uint64_t);
}

void thread_created(void)
{
    sample_signal_reclaim();
    timer_delete_leftover();
    store_reserve_ahead(2 * record_bytes()); /* for that thread and the next */
}

static void begin(void *argument)
{
    const struct beginning *beginning = argument;
    struct thread *thread = beginning->thread;
    struct record_thread *record =
        is_recording() ? store_claim(BLOCK_THREAD, record_bytes()) : NULL;
    if (!record)
        return;
    record->tid = own_tid(beginning->origin);
    thread->record = record;
    thread_name_start(thread);
    scheduling_start(thread, beginning->origin == THREAD_RUNNING);
    meter_start(thread, beginning->origin == THREAD_NEW);
    sample_stack_offer(thread, beginning->origin == THREAD_NEW);
    timer_attach(thread);
}

void thread_begin(struct thread *thread, enum thread_origin origin)
{
    if (is_recording())
        run_at_edge(thread, begin, &(struct beginning){ thread, origin });
    if (!thread->record) {
        pthread_setspecific(exit_key, NULL);
        if (!is_recording() || sample_stack_withdraw(thread, false))
            thread_state_give_back(thread);
        return;
    }
    pthread_setspecific(exit_key, thread);
    current_thread = thread;
}

void thread_adopt(void)
{
    struct thread *thread = current_thread || has_ended ? NULL : thread_prepare(NULL, NULL);
    if (thread)
        thread_begin(thread, THREAD_RUNNING);
}

bool threads_finish_all(const struct thread *self)
{
    struct thread *thread;
    bool is_still = true;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        bool is_self = thread == self, locked = lock_within(&thread->lock, FINISH_PATIENCE_MS);
        /* Hooks take no lock. */
        is_still &= locked && (is_self || !regions_exist());
        if (!locked)
            continue;
        if (thread->record && is_self)
            calls_drop_dead(thread, 0, 0);
        if (thread->record)
            take_final_reading(thread, is_self, is_self ? PROBE_IF_STALE : PROBE_NEVER);
        lock_release(&thread->lock);
    }
    return is_still;
}

void threads_run_timers(bool running)
{
    struct thread *thread;
    timer_delete_leftover();
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));)
        timer_run(thread, running);
}

struct thread *threads_after_fork(struct thread *forking)
{
    struct thread *thread;
    descriptors_after_fork();
    timers_after_fork();
    calls_open_drivers = 0;
    sampled_threads = 0;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        thread->lock = (struct lock){ 0 };
        event_set_after_fork(&thread->meter.events);
        if (thread != forking)
            thread_state_give_back(thread);
    }
    if (forking)
        thread_state_clear(forking);
    return forking;
}
