/* Switches between two stacks inside a hooked call, so calls do not end in reverse order.
 * hook: switch_inside
 * threads: 1
 */
#include "coroutine.h"
#include "host.h"

enum { ROUNDS = 20 };

static struct coroutine other;
static int correct;

HOOKED static int switch_inside(void (*transfer)(struct coroutine *), int value)
{
    compute_for_ms(1);
    transfer(&other);
    return value;
}

static void count_rounds(void (*transfer)(struct coroutine *), int base)
{
    for (int i = base; i < base + ROUNDS; i++)
        if (switch_inside(transfer, i) == i)
            correct++;
}

static void body(void)
{
    count_rounds(coroutine_yield, 1000);
}

int main(void)
{
    coroutine_init(&other, body, 128 * 1024);
    count_rounds(coroutine_resume, 0);
    coroutine_resume(&other);
    check("each call returned to its caller", correct == 2 * ROUNDS);
    return verdict();
}
