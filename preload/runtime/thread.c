#include "runtime/thread.h"

#include "base/startup.h"
#include "base/syscall.h"
#include "base/text.h"
#include "counting/thread_counts.h"
#include "loader/loaded_symbols.h"
#include "loader/vdso.h"
#include "pmu/descriptors.h"
#include "pmu/selection.h"
#include "runtime/keyed_storage.h"
#include "sampling/meter.h"
#include "sampling/parallel_runtimes.h"
#include "sampling/sample_signal.h"
#include "sampling/scheduling.h"
#include "sampling/signal_stack.h"
#include "sampling/thread_name.h"
#include "sampling/timer.h"
#include "sampling/usage.h"
#include "store/activity.h"
#include "store/store.h"
#include "turns/switching.h"
#include "waits/waits.h"

#include <limits.h>
#include <pthread.h>

enum { WORTH_PROBING_NS = 200000, WORTH_ASKING_NS = 2000000, FINISH_PATIENCE_MS = 200 };

struct beginning {
    struct thread *thread;
    enum thread_origin origin;
};

/* Before glibc 2.34 these are in libpthread, so they cannot be imported: see loader/libc.h. */
static __typeof__(pthread_getcpuclockid) *get_cpu_clock;
static __typeof__(pthread_setspecific) *set_key;
static __typeof__(pthread_attr_getstacksize) *get_stack_size;

static pthread_key_t exit_key;
static _Thread_local bool has_ended;

/* At a thread's start and end its stack is empty and none of the program's code is running, so we
 * can work right there. Only PAPI needs our own stack and blocked signals, which cost much of what
 * a short thread does. */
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

/* The id of a thread's CPU clock holds the thread's own id, which saves us a system call. */
static uint32_t own_tid(enum thread_origin origin)
{
    clockid_t clock;
    if (origin == THREAD_NEW && !get_cpu_clock(pthread_self(), &clock))
        return ~(uint32_t)clock >> 3;
    return (uint32_t)sys_call(SYS_gettid);
}

static void take_final_reading(struct thread *thread, bool is_self, enum probing probing)
{
    struct record_thread *record = thread->record;
    if (!meter_update(thread, probing))
        return;
    thread_counts_finish(&thread->counts);
    thread_observer->after_last_reading(thread);
    bool worth_asking = !is_self || record->last.ns - record->start.ns >= WORTH_ASKING_NS;
    if (is_self && probing != PROBE_NEVER)
        scheduling_sample(thread);
    if (worth_asking)
        scheduling_finish(thread);
    if (record->reading[READING_CPU_NS] >= WORTH_ASKING_NS)
        usage_finish_thread(thread);
    if (is_self)
        thread_name_refresh(record, worth_asking);
    else
        thread_name_read(record);
}

static void end(void *argument)
{
    struct thread *thread = argument;
    struct record_thread *record = thread->record;
    store_check_if_stale();
    bool was_short = vdso_now_ns() - record->start.ns < WORTH_PROBING_NS;

    if (was_short)
        timer_leave_behind(thread);
    else
        timer_detach(thread);
    if (!is_recording())
        return;
    thread_observer->before_last_reading(thread, true);
    waits_finish(thread);
    take_final_reading(thread, true, was_short ? PROBE_NEVER : PROBE_IF_STALE);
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
        set_key(exit_key, thread);
        current_thread = thread;
        return;
    }
    current_thread = NULL;
    has_ended = true;
    if (run_at_edge(thread, end, thread) && signal_stack_withdraw(thread, true))
        thread_state_give_back(thread);
}

bool threads_initialise(void)
{
    __typeof__(pthread_key_create) *create_key = loaded_symbol("pthread_key_create");
    get_cpu_clock = loaded_symbol("pthread_getcpuclockid");
    set_key = loaded_symbol("pthread_setspecific");
    get_stack_size = loaded_symbol("pthread_attr_getstacksize");
    return create_key && get_cpu_clock && set_key && get_stack_size &&
           !create_key(&exit_key, on_thread_exit);
}

/* glibc answers for blank attributes with its default. */
struct thread *thread_prepare(void *(*routine)(void *), void *argument,
                              const pthread_attr_t *attributes)
{
    static const pthread_attr_t blank;
    struct thread *creator = current_thread;
    struct thread *thread = is_recording() ? thread_state_take(creator) : NULL;
    if (!thread)
        return NULL;
    thread->routine = routine;
    thread->argument = argument;
    thread->creator = creator;
    thread->stack = (struct span){ 0, 0 };
    if (routine)
        get_stack_size(attributes ? attributes : &blank, &thread->stack_bytes);
    thread->is_of_mpi = routine && parallel_runtimes_mpi_is_calling(creator);
    if (creator && routine && store_check_if_stale())
        text_append(thread->inherited_name, sizeof thread->inherited_name, creator->record->name);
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

/* glibc puts a thread's storage at the top of its stack, and the kernel keeps the room that the
 * main thread's may grow into. A thread that forked keeps the stack that it had. */
static void find_stack(struct thread *thread, enum thread_origin origin)
{
    const uint64_t longest = UINT64_C(1) << 36;
    uintptr_t end = thread->thread_pointer;
    uint64_t bytes = thread->stack_bytes;
    if (origin == THREAD_RUNNING && thread->record->tid == store_header()->pid) {
        end = (uintptr_t)startup_arguments();
        bytes = sys_limit(RLIMIT_STACK);
    }
    bytes = bytes < longest ? bytes : longest;
    if (bytes > SMALL_PAGE && bytes < end)
        thread->stack = (struct span){ end - bytes + SMALL_PAGE, end };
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
    thread->thread_pointer = (uintptr_t)__builtin_thread_pointer();
    thread->record = record;
    find_stack(thread, beginning->origin);
    thread_name_start(thread);
    if (scheduling_start(thread, beginning->origin == THREAD_RUNNING) ||
        (beginning->origin == THREAD_RUNNING && selection.count))
        usage_start_thread(thread);
    waits_start_thread(thread);
    meter_start(thread, beginning->origin == THREAD_NEW);
    signal_stack_offer(thread, beginning->origin == THREAD_NEW);
    if (keyed_storage_holds(thread))
        record->flags |= THREAD_KEYED_STORAGE;
    else
        timer_attach(thread);
}

void thread_begin(struct thread *thread, enum thread_origin origin)
{
    if (is_recording())
        run_at_edge(thread, begin, &(struct beginning){ thread, origin });
    if (!thread->record) {
        set_key(exit_key, NULL);
        if (!is_recording() || signal_stack_withdraw(thread, false))
            thread_state_give_back(thread);
        return;
    }
    set_key(exit_key, thread);
    current_thread = thread;
}

void thread_adopt(void)
{
    struct thread *thread = current_thread || has_ended ? NULL : thread_prepare(NULL, NULL, NULL);
    if (thread)
        thread_begin(thread, THREAD_RUNNING);
}

bool threads_finish_all(const struct thread *self)
{
    struct thread *thread;
    bool is_quiescent = true;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        bool is_self = thread == self, locked = lock_within(&thread->lock, FINISH_PATIENCE_MS);
        is_quiescent &= locked && (is_self || !thread_observer->writes_without_lock());
        if (!locked)
            continue;
        if (thread->record && is_self)
            thread_observer->before_last_reading(thread, false);
        if (thread->record) {
            is_quiescent &= waits_finish(thread) || is_self;
            take_final_reading(thread, is_self, is_self ? PROBE_IF_STALE : PROBE_NEVER);
        }
        lock_release(&thread->lock);
    }
    return is_quiescent;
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
    function_records_after_fork();
    switching_after_fork();
    thread_observer->after_fork();
    sampled_threads = 0;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));) {
        thread->lock = (struct lock){ 0 };
        event_set_after_fork(&thread->meter.events);
        if (thread != forking)
            thread_state_give_back(thread);
    }
    if (forking)
        thread_state_clear(forking, NULL);
    return forking;
}
