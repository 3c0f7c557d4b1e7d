#include "sampling/signal_stack.h"

#include "base/debug.h"
#include "base/syscall.h"
#include "cpu/cpu.h"
#include "cpu/signal_relay.h"
#include "loader/managed_runtime.h"
#include "sampling/sample_signal.h"
#include "shared/hash.h"

#include <errno.h>
#include <sys/auxv.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

enum { HANDLER_FRAME_BYTES = 512, USUAL_FRAME_BYTES = 4096, NOTED_ENTRIES = 64 };

static _Atomic bool has_handlers, has_go_code;

bool signal_stack_is(const struct thread *thread, const stack_t *stack)
{
    return (uintptr_t)stack->ss_sp == thread->signal_stack.start;
}

static stack_t present_stack(void)
{
    stack_t stack = { 0 };
    sys_call(SYS_sigaltstack, NULL, &stack);
    return stack;
}

/* With at_edge, these two swap the stack without looking first, and swap back if it turns out to be
 * the program's. That saves a system call, but leaves the program without its stack for a moment,
 * so it is done only at a thread's start and end. */

void signal_stack_offer(struct thread *thread, bool at_edge)
{
    struct span ours = thread->signal_stack;
    stack_t stack = { .ss_sp = (void *)ours.start, .ss_size = ours.end - ours.start },
            found = { 0 };
    if (sample_signal_is_installed() && (at_edge || present_stack().ss_flags & SS_DISABLE) &&
        !sys_call(SYS_sigaltstack, &stack, &found) && !(found.ss_flags & SS_DISABLE))
        sys_call(SYS_sigaltstack, &found, NULL);
}

bool signal_stack_withdraw(struct thread *thread, bool at_edge)
{
    stack_t found = at_edge ? (stack_t){ 0 } : present_stack(), none = { .ss_flags = SS_DISABLE };
    if (!at_edge && !signal_stack_is(thread, &found))
        return true;
    if (sys_call(SYS_sigaltstack, &none, &found))
        return false;
    if (!signal_stack_is(thread, &found) && !(found.ss_flags & SS_DISABLE))
        sys_call(SYS_sigaltstack, &found, NULL);
    return true;
}

/* The kernel accepts a stack too small for its own signal frame, and then kills on delivery.
 * Its stated size allows for AMX tiles, but it refuses those to a thread with a smaller stack. */
void signal_stack_changed(struct thread *thread)
{
    int saved_errno = errno;
    size_t frame = getauxval(AT_MINSIGSTKSZ); /* older kernels do not say */
    errno = saved_errno;
    frame = frame && frame < USUAL_FRAME_BYTES ? frame : USUAL_FRAME_BYTES;
    signal_stack_offer(thread, false);
    stack_t stack = present_stack();
    thread->sampler.paused =
        !(stack.ss_flags & SS_DISABLE) && stack.ss_size < frame + HANDLER_FRAME_BYTES;
    if (thread->sampler.paused)
        thread->record->flags |= THREAD_SMALL_SIGNAL_STACK;
}

/* The search reads all of a module's data, and a program may set a handler again and again. */
static bool is_go_code(uintptr_t address)
{
    enum { REMEMBERED = 16 };
    static _Atomic uintptr_t other_code[REMEMBERED];
    static _Atomic unsigned searches;
    struct module module;
    for (unsigned i = 0; i < REMEMBERED; i++)
        if (other_code[i] == address)
            return false;
    bool is_go = module_containing(address, &module) && go_runtime_in(&module);
    debug_log("the code at 0x%lx is %s", address, is_go ? "Go's" : "not Go's");
    if (!is_go)
        other_code[searches++ % REMEMBERED] = address;
    return is_go;
}

void signal_stacks_notice_handler(uintptr_t handler)
{
    if (!has_go_code && (is_go_code(handler) || (!has_handlers && is_go_code(getauxval(AT_ENTRY)))))
        has_go_code = true;
    has_handlers = true;
}

bool signal_stack_must_be_left(const ucontext_t *context)
{
    const stack_t *stack = &context->uc_stack;
    struct span span = { (uintptr_t)stack->ss_sp, (uintptr_t)stack->ss_sp + stack->ss_size };
    const struct thread *thread;
    if (!has_handlers || has_go_code || !span_has(span, (uintptr_t)context) ||
        span_has(span, cpu_context_sp(context)))
        return false;
    for (unsigned cursor = 0; (thread = thread_state_next(&cursor));)
        if (signal_stack_is(thread, stack))
            return true;
    return false;
}

/* Each holds a signal's number, and above that the top of its place's hash. */
static _Atomic uint64_t entries[NOTED_ENTRIES];

static uint64_t hash_of_place(const ucontext_t *context)
{
    return hash_add(cpu_context_sp(context), cpu_context_pc(context));
}

void signal_stacks_note_entry(int number, const ucontext_t *context)
{
    uint64_t hash = hash_of_place(context);
    entries[hash % NOTED_ENTRIES] = hash >> 8 << 8 | (unsigned)number;
}

uintptr_t signal_stacks_handler_entered_at(const ucontext_t *context)
{
    uint64_t hash = hash_of_place(context), entry = entries[hash % NOTED_ENTRIES];
    return entry >> 8 == hash >> 8 ? signal_relay_handler_of(entry & UINT8_MAX) : 0;
}
