#include "entry/signal_stacks.h"

#include "base/signals.h"
#include "entry/next.h"
#include "runtime/activity.h"
#include "runtime/sample_signal.h"
#include "runtime/sample_stack.h"
#include "runtime/timer.h"

#include <stdatomic.h>

WRAPPER(sigaltstack);
WRAPPER(sigaction);

/* A bit for each signal whose handler we have made block ours. */
static _Atomic uint64_t shielded;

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

/* glibc's sigaddset and sigdelset refuse our signal. */
static unsigned long *first_word(sigset_t *set)
{
    return (unsigned long *)set;
}

/* A sample's frame on top of a handler's could overflow a small alternate stack. A handler that
 * asks for SA_NODEFER is left alone: it may leave by longjmp and never restore the mask. */
int wrap_sigaction(int number, const struct sigaction *restrict wanted,
                   struct sigaction *restrict previous)
{
    struct sigaction changed;
    if (number < 1 || number > 64)
        return NEXT(sigaction)(number, wanted, previous);
    bool shield = wanted && is_recording() && wanted->sa_flags & SA_ONSTACK &&
                  !(wanted->sa_flags & SA_NODEFER) &&
                  !(*first_word((sigset_t *)&wanted->sa_mask) & SIGNAL_BIT(SAMPLE_SIGNAL));
    if (wanted && wanted->sa_flags & SA_ONSTACK &&
        (uintptr_t)wanted->sa_handler > (uintptr_t)SIG_IGN && is_recording_this_process())
        sample_stacks_retire((uintptr_t)wanted->sa_handler);
    if (shield) {
        changed = *wanted;
        *first_word(&changed.sa_mask) |= SIGNAL_BIT(SAMPLE_SIGNAL);
    }
    int result = NEXT(sigaction)(number, shield ? &changed : wanted, previous);
    if (result)
        return result;
    if (previous && shielded & SIGNAL_BIT(number))
        *first_word(&previous->sa_mask) &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
    if (shield)
        shielded |= SIGNAL_BIT(number);
    else if (wanted)
        shielded &= ~SIGNAL_BIT(number);
    return 0;
}
