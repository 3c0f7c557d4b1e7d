/* Queries, installs and disables an alternate stack, and must only ever see its own.
 * threads: 2
 */
#include "host.h"

#include <signal.h>
#include <sys/mman.h>

enum { STACK_BYTES = 64 * 1024 };

static void *inspect(void *arg)
{
    const stack_t own = { .ss_sp = stack_create(STACK_BYTES), .ss_size = STACK_BYTES };
    const stack_t off = { .ss_flags = SS_DISABLE };
    stack_t seen;

    check("none at first", sigaltstack(&own, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    compute_for_ms(30);
    check("own stack read back", sigaltstack(&off, &seen) == 0 && seen.ss_sp == own.ss_sp &&
                                     seen.ss_size == own.ss_size && seen.ss_flags == 0);
    munmap(own.ss_sp, own.ss_size);
    compute_for_ms(30);
    check("none at last", sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
    return arg;
}

int main(void)
{
    inspect(NULL);
    run_thread(inspect, NULL);
    return verdict();
}
