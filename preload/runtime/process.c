#include "runtime/process.h"

#include "arch/cpu.h"
#include "base/signals.h"
#include "base/startup.h"
#include "base/text.h"
#include "base/toolbox.h"
#include "base/vdso.h"
#include "counters/selection.h"
#include "runtime/activity.h"
#include "runtime/destination.h"
#include "runtime/meter.h"
#include "runtime/modules_seen.h"
#include "runtime/quota.h"
#include "runtime/region_names.h"
#include "runtime/settings.h"
#include "runtime/thread.h"
#include "store/store.h"

#include <errno.h>
#include <sched.h>
#include <sys/utsname.h>

enum { WORK_STACK_BYTES = 256 * 1024, PATIENCE_MS = 2000, WORTH_DESCRIBING_NS = 5000000 };

struct ending {
    enum record_state state;
    const struct thread *self;
};

static char work_stack[WORK_STACK_BYTES];
static struct lock work_lock;
static _Thread_local bool working;
static _Thread_local struct {
    bool was_recording, holds_toolbox;
} forking;

static struct record_header identity;
static uint64_t cpu_origin, throttled_origin;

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

static void identify_process(void)
{
    struct utsname system = { 0 };
    sys_call(SYS_uname, &system);
    identity.host[0] = '\0';
    text_append(identity.host, sizeof identity.host, system.nodename);
    identity.pid = (uint32_t)sys_call(SYS_getpid);
    identity.parent_pid = (uint32_t)sys_call(SYS_getppid);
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

bool process_open(void)
{
    identity.interval_us = settings.interval_us;
    identity.flops_asked = settings.flops;
    identify_process();
    describe_command();
    if (!threads_initialise() || !destination_open(&identity))
        return false;

    struct record_header *header = store_header();
    settings_note_bad_values();
    selection_make(settings.papi_library,
                   settings.flops == FLOPS_AUTO || settings.flops == FLOPS_COUNTERS,
                   settings.events);
    if (settings.flops == FLOPS_AUTO)
        settings.flops = selection.has_flops ? FLOPS_COUNTERS : FLOPS_BLAS;
    identity.flops_mode = header->flops_mode = settings.flops;
    identity.event_count = header->event_count;
    text_append(identity.pmu, sizeof identity.pmu, header->pmu);
    return true;
}

void process_prepare(void)
{
    identity.machine = cpu_initialise();
    vdso_find();
}

static void begin_with(struct thread *thread)
{
    struct record_header *header = store_header();
    if (!activity_begin())
        return;
    throttled_origin = quota_throttled_ns();
    thread = thread ? thread : thread_prepare(NULL, NULL);
    if (thread)
        thread_begin(thread, identity.forked ? THREAD_FORKED : THREAD_RUNNING);
    struct record_time now = meter_now();
    header->start = current_thread ? current_thread->record->start : now;
    header->start_unix_ns = sys_clock_ns(CLOCK_REALTIME) - (now.ns - header->start.ns);
    cpu_origin = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void process_begin(void)
{
    begin_with(NULL);
}

static void finish(void *argument)
{
    const struct ending *ending = argument;
    struct record_header *header = store_header();

    header->cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_origin;
    if (ending->state != RECORD_REPLACED)
        activity_end();
    bool is_still = threads_finish_all(ending->self) && ending->state == RECORD_EXITED;
    header->end = meter_now();
    if (header->cpu_ns > WORTH_DESCRIBING_NS) {
        uint64_t throttled = quota_throttled_ns();
        header->throttled_ns = throttled > throttled_origin ? throttled - throttled_origin : 0;
        if (!header->cpu.family)
            cpu_describe(&header->cpu);
    }
    header->state = ending->state;
    store_close(is_still);
    destination_deliver();
    if (ending->state == RECORD_SANDBOXED)
        threads_run_timers(false);
}

bool process_finish(enum record_state state)
{
    if (!is_recording_this_process())
        return false;
    process_run(finish, &(struct ending){ state, current_thread });
    return true;
}

void process_resume(void)
{
    struct record_header *header = store_header();
    if (!header || header->state == RECORD_RUNNING)
        return;
    store_resume();
    header->checksum = 0;
    if (!is_recording() && activity_begin())
        threads_run_timers(true);
    header->state = RECORD_RUNNING;
}

void process_before_fork(void)
{
    forking.was_recording = is_recording() && !working;
    forking.holds_toolbox = forking.was_recording && toolbox_lock_briefly();
}

void process_after_fork_in_parent(void)
{
    if (forking.holds_toolbox)
        toolbox_unlock();
    forking.holds_toolbox = false;
}

static void reopen_in_child(void *argument)
{
    struct thread **thread = argument;
    *thread = threads_after_fork(*thread);
    region_names_after_fork();
    modules_seen_after_fork();
    identity.forked = true;
    identify_process();
    forking.was_recording = !store_reopen_after_fork(&identity);
}

void process_after_fork_in_child(void)
{
    struct thread *thread = current_thread;
    if (!forking.was_recording)
        return;
    activity_end();
    current_thread = NULL;
    work_lock = (struct lock){ 0 };
    toolbox_after_fork(forking.holds_toolbox);
    forking.holds_toolbox = false;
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
