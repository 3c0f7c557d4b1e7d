/* Computes inside hooked calls on 4 KB stacks, half used, with a canary below each.
 * hook: work
 * threads: 1
 */
#include "coroutine.h"
#include "host.h"

enum { COROUTINES = 3, STACK_BYTES = 4096, LOCAL_BYTES = 2048 };

static struct coroutine coroutines[COROUTINES], *current;
static int finished;

HOOKED static void work(void)
{
    compute_for_ms(15);
    coroutine_yield(current);
    compute_for_ms(15);
}

static void body(void)
{
    volatile char locals[LOCAL_BYTES];
    locals[0] = locals[LOCAL_BYTES - 1] = 1;
    work();
    finished += locals[0] && locals[LOCAL_BYTES - 1];
}

int main(void)
{
    /* Lazy binding needs more stack than a coroutine has. */
    compute_for_ms(1);
    for (int i = 0; i < COROUTINES; i++)
        coroutine_init(&coroutines[i], body, STACK_BYTES);
    for (int i = 0; i < 2 * COROUTINES; i++) {
        current = &coroutines[i % COROUTINES];
        coroutine_resume(current);
    }
    check("all finished", finished == COROUTINES);
    for (int i = 0; i < COROUTINES; i++)
        check("canary intact", stack_canary_intact(coroutines[i].stack));
    return verdict();
}
