#include "runtime/process.h"

#include "base/debug.h"
#include "base/global_lock.h"
#include "base/memory_changes.h"
#include "base/signals.h"
#include "base/startup.h"
#include "base/text.h"
#include "counting/counting.h"
#include "cpu/cpu.h"
#include "environment/allowance.h"
#include "environment/destination.h"
#include "environment/settings.h"
#include "isa/patch.h"
#include "loader/vdso.h"
#include "pmu/selection.h"
#include "python/numba.h"
#include "python/places.h"
#include "runtime/restrictions.h"
#include "runtime/thread.h"
#include "sampling/meter.h"
#include "sampling/teams.h"
#include "sampling/usage.h"
#include "shared/environment.h"
#include "store/activity.h"
#include "store/death_mark.h"
#include "store/modules_seen.h"
#include "store/sampled_symbols.h"
#include "store/stack_tree.h"
#include "store/store.h"
#include "waits/waits.h"

#include <errno.h>
#include <sched.h>
#include <sys/utsname.h>

enum { WORK_STACK_BYTES = 256 * 1024, PATIENCE_MS = 2000 };

/* Describing the machine would be a noticeable part of a process that is shorter than both. */
enum { WORTH_DESCRIBING_CPU_NS = 5000000, WORTH_DESCRIBING_LIFE_NS = 500000000 };
enum { NO_EXIT_STATUS = -1 };

struct ending {
    enum record_state state;
    const struct thread *self;
    int status; /* or NO_EXIT_STATUS */
};

static char work_stack[WORK_STACK_BYTES];
static struct lock work_lock;
static _Thread_local bool working;
static _Thread_local struct {
    bool was_recording, holds_lock;
} forking;

static struct record_header identity;
static uint64_t children_origin, throttled_origin;

void process_run(void (*function)(void *), void *argument)
{
    if (working)
        return;
    uint64_t mask = signals_block_all();
    if (lock_within(&work_lock, PATIENCE_MS)) {
        struct thread *visible = current_thread;
        current_thread = NULL;
        int saved_errno = errno;
        working = true;
        cpu_call_isolated(work_stack + sizeof work_stack, function, argument);
        working = false;
        errno = saved_errno;
        current_thread = visible;
        lock_release(&work_lock);
    }
    signals_restore(mask);
}

struct undoing {
    void (*function)(void *);
    void *argument;
};

static void undo_with_lock(void *argument)
{
    const struct undoing *undoing = argument;
    if (!global_lock_to_undo())
        return;
    undoing->function(undoing->argument);
    global_unlock();
}

void process_run_to_undo(void (*function)(void *), void *argument)
{
    process_run(undo_with_lock, &(struct undoing){ function, argument });
}

static void identify_process(void)
{
    struct utsname system = { 0 };
    sys_call(SYS_uname, &system);
    identity.host[0] = identity.kernel_release[0] = '\0';
    text_append(identity.host, sizeof identity.host, system.nodename);
    text_append(identity.kernel_release, sizeof identity.kernel_release, system.release);
    identity.pid = (uint32_t)sys_call(SYS_getpid);
    identity.parent_pid = (uint32_t)sys_call(SYS_getppid);
    identity.user = (uint32_t)sys_call(SYS_geteuid);
    identity.has_user = true;
    allowance_read_affinity(&identity.cpus);
    identity.start_unix_ns = sys_clock_ns(CLOCK_REALTIME);
    identity.start = meter_now();
    if (!identity.forked)
        identity.opened = identity.start;
}

static void describe_command(void)
{
    text_append(identity.program, sizeof identity.program, settings_program_name());
    for (char **argument = startup_arguments(); *argument; argument++) {
        if (identity.command_bytes < sizeof identity.command)
            text_append(identity.command + identity.command_bytes,
                        sizeof identity.command - identity.command_bytes, *argument);
        identity.command_bytes += text_length(*argument) + 1;
    }
}

/* Counters are best, where they count the program's arithmetic. Otherwise BLAS arguments serve, and
 * for auto, counted code adds whatever the other source misses, and gives the functions theirs. */
static void choose_flops_sources(struct record_header *header)
{
    enum flops_mode flops = settings.flops;
    if (flops == FLOPS_AUTO || flops == FLOPS_LIGHT)
        flops = selection.flop_kinds ? FLOPS_COUNTERS : FLOPS_BLAS;
    if (flops == FLOPS_CODE || settings.flops == FLOPS_AUTO)
        identity.code_kinds = header->code_kinds = ALL_ARITHMETIC;
    if (flops == FLOPS_CODE)
        counting_start(0, true);
    if (settings.flops == FLOPS_AUTO)
        identity.adds_code = counting_start(selection.flop_kinds, false);
    if (!identity.adds_code || !selection.flop_kinds)
        selection_handle_missing_flops();
    debug_log("FLOPs come from %s%s", flops_mode_names[flops],
              identity.adds_code ? ", and from counted code for the rest" : "");
    identity.flops_mode = header->flops_mode = flops;
    identity.counter_kinds = header->counter_kinds = (uint16_t)selection.flop_kinds;
    header->adds_code = identity.adds_code;
}

bool process_open(void)
{
    identity.flops_asked = settings.flops;
    identity.excludes_programs = environment_get(settings.environment, ENV_EXCLUDE) != NULL;
    identify_process();
    describe_command();
    allowance_read_environment(&identity.cpus, settings.environment, identity.host);
    if (!threads_initialise() || !destination_open(&identity))
        return false;

    struct record_header *header = store_header();
    settings_note_bad_values();
    restrictions_apply();
    identity.interval_us = header->interval_us = settings.interval_us;
    if (!settings.forgoes_counters)
        selection_make(settings.papi_library,
                       settings.flops == FLOPS_AUTO || settings.flops == FLOPS_LIGHT ||
                           settings.flops == FLOPS_COUNTERS,
                       settings.events);
    choose_flops_sources(header);
    identity.event_count = header->event_count;
    text_append(identity.pmu, sizeof identity.pmu, header->pmu);
    return true;
}

enum flops_mode process_flops_mode(void)
{
    return identity.flops_mode;
}

void process_prepare(void)
{
    identity.machine = CPU_MACHINE;
    cpu_initialise();
    vdso_find();
}

/* The kernel adds a child's time when it is waited for. Fork resets the sum, and exec keeps it. */
static uint64_t children_cpu_ns(void)
{
    struct rusage usage = { 0 };
    sys_call(SYS_getrusage, RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NS_PER_SECOND +
           (uint64_t)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

static void record_usage(struct record_header *header)
{
    header->cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - header->earlier_cpu_ns;
    header->children_cpu_ns = children_cpu_ns() - children_origin;
    struct rusage usage = { 0 };
    sys_call(SYS_getrusage, RUSAGE_THREAD, &usage); /* its peak memory is the whole process's */
    usage_notice_peak((uint32_t)usage.ru_maxrss);
}

static void begin_with(struct thread *thread)
{
    struct record_header *header = store_header();
    if (!activity_begin())
        return;
    throttled_origin = allowance_throttled_ns("");
    children_origin = children_cpu_ns();
    death_mark_reset();
    usage_begin();
    waits_start();
    thread = thread ? thread : thread_prepare(NULL, NULL, NULL);
    if (thread)
        thread_begin(thread, identity.forked ? THREAD_FORKED : THREAD_RUNNING);
    struct record_time now = meter_now();
    header->start = current_thread ? current_thread->record->start : now;
    header->start_unix_ns = sys_clock_ns(CLOCK_REALTIME) - (now.ns - header->start.ns);
    header->earlier_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void process_begin(void)
{
    begin_with(NULL);
}

static void finish(void *argument)
{
    const struct ending *ending = argument;
    struct record_header *header = store_header();

    debug_log("closing the record, as the program %s", ending->state == RECORD_EXITED ? "exits"
                                                       : ending->state == RECORD_REPLACED
                                                           ? "replaces itself"
                                                           : "restricts its own system calls");
    store_check();
    record_usage(header);
    if (ending->state != RECORD_REPLACED)
        activity_end();
    bool is_quiescent = threads_finish_all(ending->self) && ending->state == RECORD_EXITED;
    header->end = meter_now();
    usage_finish();
    death_mark_disarm();
    if (header->cpu_ns > WORTH_DESCRIBING_CPU_NS ||
        header->end.ns - header->start.ns > WORTH_DESCRIBING_LIFE_NS) {
        uint64_t throttled = allowance_throttled_ns("");
        header->throttled_ns = throttled > throttled_origin ? throttled - throttled_origin : 0;
        if (!header->cpu.family)
            cpu_describe(&header->cpu);
        allowance_count_online(&header->cpus);
    }
    header->has_exit_status = ending->status != NO_EXIT_STATUS;
    header->exit_status = header->has_exit_status ? (uint16_t)ending->status : 0;
    header->state = ending->state;
    if (ending->state == RECORD_EXITED)
        sampled_symbols_record();
    if (store_close(is_quiescent))
        destination_deliver();
    if (ending->state == RECORD_SANDBOXED)
        threads_run_timers(false);
}

static bool finish_with(enum record_state state, int status)
{
    if (!is_recording_this_process())
        return false;
    process_run(finish, &(struct ending){ state, current_thread, status });
    return true;
}

bool process_finish(enum record_state state)
{
    return finish_with(state, NO_EXIT_STATUS);
}

/* A parent sees only the lowest byte. */
void process_exit(int status)
{
    finish_with(RECORD_EXITED, status & UINT8_MAX);
}

void process_resume(void)
{
    struct record_header *header = store_header();
    if (!header || header->state == RECORD_RUNNING)
        return;
    debug_log("that failed, so recording goes on");
    store_resume();
    header->checksum = 0;
    death_mark_reset();
    if (!is_recording() && activity_begin())
        threads_run_timers(true);
    header->state = RECORD_RUNNING;
}

void process_before_fork(void)
{
    forking.was_recording = is_recording() && !working;
    forking.holds_lock = forking.was_recording && global_lock_for_fork();
}

void process_after_fork_in_parent(void)
{
    if (forking.holds_lock)
        global_unlock();
    forking.holds_lock = false;
}

static void reopen_in_child(void *argument)
{
    struct thread **thread = argument;
    *thread = threads_after_fork(*thread);
    modules_seen_after_fork();
    stack_tree_after_fork();
    python_places_after_fork();
    numba_after_fork();
    teams_after_fork();
    identity.forked = true;
    identify_process();
    forking.was_recording = destination_reopen_after_fork(&identity);
}

void process_after_fork_in_child(void)
{
    struct thread *thread = current_thread;
    patch_close();
    memory_changes_after_fork();
    if (!forking.was_recording)
        return;
    activity_end();
    current_thread = NULL;
    work_lock = (struct lock){ 0 };
    global_lock_after_fork(forking.holds_lock);
    forking.holds_lock = false;
    process_run(reopen_in_child, &thread);
    if (forking.was_recording)
        begin_with(thread);
}

long process_after_fork(long result)
{
    if (result)
        process_after_fork_in_parent();
    else
        process_after_fork_in_child();
    return result;
}

bool process_clone_is_fork(unsigned long flags)
{
    return !(flags & (CLONE_VM | CLONE_FILES | CLONE_SETTLS | CLONE_VFORK));
}
