/* Resets, ignores and handles every signal with signal and sysv_signal, which bypass an
 * interposed sigaction.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <signal.h>

static bool set(int number, void (*handler)(int))
{
    return sysv_signal(number, handler) != SIG_ERR && signal(number, handler) == handler;
}

int main(void)
{
    scenario_set_all_handlers(set);
    return verdict();
}
