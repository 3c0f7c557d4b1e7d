#include "entry/signal_stacks.h"

#include "entry/next.h"
#include "runtime/activity.h"
#include "runtime/sample_stack.h"
#include "runtime/timer.h"

WRAPPER(sigaltstack);

int signal_stacks_change(const stack_t *wanted, stack_t *previous)
{
    struct thread *thread = current_thread;
    if (!thread)
        return NEXT(sigaltstack)(wanted, previous);

    bool adjust = wanted && is_recording_this_process();
    if (adjust)
        timer_run(thread, false);
    int result = NEXT(sigaltstack)(wanted, previous);
    if (!result && previous && sample_stack_is(thread, previous))
        *previous = (stack_t){ .ss_flags = SS_DISABLE };
    if (adjust) {
        sample_stack_changed(thread);
        timer_run(thread, true);
    }
    return result;
}

int wrap_sigaltstack(const stack_t *restrict wanted, stack_t *restrict previous)
{
    return signal_stacks_change(wanted, previous);
}
