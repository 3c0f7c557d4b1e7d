#include "runtime/sample_stack.h"

#include "base/go_runtime.h"
#include "base/syscall.h"
#include "runtime/sample_signal.h"

#include <sys/auxv.h>

enum { HANDLER_FRAME_BYTES = 512, USUAL_FRAME_BYTES = 4096 };

static _Atomic bool stacks_retired, has_go_code;

static bool offers_stacks(void)
{
    return sample_signal_is_installed() && (!stacks_retired || has_go_code);
}

bool sample_stack_is(const struct thread *thread, const stack_t *stack)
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

void sample_stack_offer(struct thread *thread, bool at_edge)
{
    struct span ours = thread->signal_stack;
    stack_t stack = { .ss_sp = (void *)ours.start, .ss_size = ours.end - ours.start },
            found = { 0 };
    if (offers_stacks() && (at_edge || present_stack().ss_flags & SS_DISABLE) &&
        !sys_call(SYS_sigaltstack, &stack, &found) && !(found.ss_flags & SS_DISABLE))
        sys_call(SYS_sigaltstack, &found, NULL);
}

bool sample_stack_withdraw(struct thread *thread, bool at_edge)
{
    stack_t found = at_edge ? (stack_t){ 0 } : present_stack(), none = { .ss_flags = SS_DISABLE };
    if (!at_edge && !sample_stack_is(thread, &found))
        return true;
    if (sys_call(SYS_sigaltstack, &none, &found))
        return false;
    if (!sample_stack_is(thread, &found) && !(found.ss_flags & SS_DISABLE))
        sys_call(SYS_sigaltstack, &found, NULL);
    return true;
}

/* The kernel accepts a stack too small for its own signal frame, and then kills on delivery.
 * Its stated size allows for AMX tiles, but it refuses those to a thread with a smaller stack. */
void sample_stack_changed(struct thread *thread)
{
    size_t frame = getauxval(AT_MINSIGSTKSZ);
    frame = frame && frame < USUAL_FRAME_BYTES ? frame : USUAL_FRAME_BYTES;
    sample_stack_offer(thread, false);
    stack_t stack = present_stack();
    thread->sampler.paused =
        !(stack.ss_flags & SS_DISABLE) && stack.ss_size < frame + HANDLER_FRAME_BYTES;
    if (thread->sampler.paused)
        thread->record->flags |= THREAD_SMALL_SIGNAL_STACK;
}

static bool is_go_code(uintptr_t address)
{
    struct module module;
    return module_containing(address, &module) && go_runtime_in(&module);
}

void sample_stacks_retire(uintptr_t handler)
{
    if (is_go_code(handler) || (!stacks_retired && is_go_code(getauxval(AT_ENTRY))))
        has_go_code = true;
    stacks_retired = true;
    if (!has_go_code && current_thread)
        sample_stack_withdraw(current_thread, false);
}

void sample_stack_drop_if_retired(const struct thread *thread, ucontext_t *context)
{
    /* The kernel installs this stack as the handler returns. */
    if (!offers_stacks() && sample_stack_is(thread, &context->uc_stack))
        context->uc_stack = (stack_t){ .ss_flags = SS_DISABLE };
}
