/* Installs the smallest alternate stack that the kernel accepts, and takes no signal on it.
 * threads: 1
 */
#include "host.h"

#include <signal.h>

enum { STEP = 1024, LARGEST = 64 * 1024 };

int main(void)
{
    stack_t tiny = { .ss_sp = stack_create(LARGEST), .ss_size = STEP };

    while (sigaltstack(&tiny, NULL) != 0) {
        tiny.ss_size += STEP;
        require("sigaltstack", tiny.ss_size <= LARGEST);
    }
    compute_for_ms(60);
    check("canary intact", stack_canary_intact(tiny.ss_sp));
    return verdict();
}
