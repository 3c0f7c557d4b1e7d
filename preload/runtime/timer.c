#include "runtime/timer.h"

#include "arch/cpu.h"
#include "base/module.h"
#include "base/signals.h"
#include "runtime/meter.h"
#include "runtime/settings.h"

#include <sys/auxv.h>

enum { KERNEL_SA_RESTORER = 0x04000000, HANDLER_FRAME_BYTES = 512, USUAL_FRAME_BYTES = 4096 };

typedef void handler_fn(int, siginfo_t *, void *);

struct kernel_action {
    handler_fn *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static void (*take_sample)(const ucontext_t *);
static struct kernel_action displaced; /* what the signal would do without us */
static _Atomic bool libc_has_installed;

static _Atomic bool stacks_retired, has_go_code;

static bool offers_stacks(void)
{
    return take_sample && (!stacks_retired || has_go_code);
}

static void on_timer(ucontext_t *context)
{
    take_sample(context);
    /* The kernel installs this stack as the handler returns. */
    if (!offers_stacks() && current_thread && timer_owns_stack(current_thread, &context->uc_stack))
        context->uc_stack = (stack_t){ .ss_flags = SS_DISABLE };
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    handler_fn *other = displaced.handler;
    if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &displaced)
        on_timer(context);
    else if ((uintptr_t)other > (uintptr_t)SIG_IGN)
        other(number, info, context);
}

bool timer_has_signal(void)
{
    return take_sample;
}

void timer_change_action(const void *wanted, void *previous)
{
    struct kernel_action before = displaced;
    if (wanted)
        displaced = *(const struct kernel_action *)wanted;
    if (previous)
        *(struct kernel_action *)previous = before;
}

void timer_reclaim_signal(void)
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

void timer_install_handler(void (*on_sample)(const ucontext_t *))
{
    take_sample = settings.interval_us ? on_sample : NULL;
    timer_reclaim_signal();
}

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
    struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL };
    if (!take_sample)
        return;
    event.sigev_value.sival_ptr = &displaced;
    event._sigev_un._tid = (pid_t)thread->record->tid;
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

bool timer_owns_stack(const struct thread *thread, const stack_t *stack)
{
    return (uintptr_t)stack->ss_sp == thread->signal_stack.start;
}

static stack_t present_stack(void)
{
    stack_t stack = { 0 };
    sys_call(SYS_sigaltstack, NULL, &stack);
    return stack;
}

/* Swapping first and undoing a wrong guess saves a system call, but for a moment it may take away
 * a stack of the program's: so only at a thread's start and end. */

void timer_offer_stack(struct thread *thread, bool at_edge)
{
    struct span ours = thread->signal_stack;
    stack_t stack = { .ss_sp = (void *)ours.start, .ss_size = ours.end - ours.start },
            found = { 0 };
    if (offers_stacks() && (at_edge || present_stack().ss_flags & SS_DISABLE) &&
        !sys_call(SYS_sigaltstack, &stack, &found) && !(found.ss_flags & SS_DISABLE))
        sys_call(SYS_sigaltstack, &found, NULL);
}

bool timer_withdraw_stack(struct thread *thread, bool at_edge)
{
    stack_t found = at_edge ? (stack_t){ 0 } : present_stack(), none = { .ss_flags = SS_DISABLE };
    if (!at_edge && !timer_owns_stack(thread, &found))
        return true;
    if (sys_call(SYS_sigaltstack, &none, &found))
        return false;
    if (!timer_owns_stack(thread, &found) && !(found.ss_flags & SS_DISABLE))
        sys_call(SYS_sigaltstack, &found, NULL);
    return true;
}

/* The kernel accepts a stack too small for its own signal frame, and then kills on delivery.
 * Its stated size allows for AMX tiles, but it refuses those to a thread with a smaller stack. */
void timer_stack_changed(struct thread *thread)
{
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    frame = frame && frame < USUAL_FRAME_BYTES ? frame : USUAL_FRAME_BYTES;
    timer_offer_stack(thread, false);
    stack_t stack = present_stack();
    thread->sampler.paused =
        !(stack.ss_flags & SS_DISABLE) && stack.ss_size < frame + HANDLER_FRAME_BYTES;
    if (thread->sampler.paused)
        thread->record->flags |= THREAD_SMALL_SIGNAL_STACK;
    timer_run(thread, true);
}

static bool is_go_code(uintptr_t address)
{
    struct module module;
    return module_containing(address, &module) && module_is_go(&module);
}

void timer_retire_stacks(uintptr_t handler)
{
    if (is_go_code(handler) || (!stacks_retired && is_go_code(getauxval(AT_ENTRY))))
        has_go_code = true;
    stacks_retired = true;
    if (!has_go_code && current_thread)
        timer_withdraw_stack(current_thread, false);
}
