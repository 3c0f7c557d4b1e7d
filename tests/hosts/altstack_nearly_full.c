/* Computes in a handler that has left too little of its alternate stack for a signal frame.
 * threads: 1
 */
#include "host.h"

#include <alloca.h>
#include <signal.h>
#include <stdint.h>

enum { STACK_BYTES = 64 * 1024, SPARE_BYTES = 768 };

static char *stack;
static volatile sig_atomic_t survived;

static void fill_and_compute(int number)
{
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack;
    if (left > STACK_BYTES)
        return;
    volatile char *filler = alloca(left - SPARE_BYTES);
    filler[0] = number;
    compute_for_ms(60);
    survived = filler[0] == number;
}

int main(void)
{
    stack = stack_create(STACK_BYTES);
    const stack_t own = { .ss_sp = stack, .ss_size = STACK_BYTES };

    compute_for_ms(1);
    require("sigaltstack", sigaltstack(&own, NULL) == 0);
    set_handler(SIGUSR1, fill_and_compute, SA_ONSTACK);
    raise(SIGUSR1);
    check("handler ran on the alternate stack", survived);
    check("canary intact", stack_canary_intact(stack));
    return verdict();
}
