/* Resets, ignores and handles every signal with sigaction, and reads each setting back.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <signal.h>

static bool set(int number, void (*handler)(int))
{
    struct sigaction action = { .sa_handler = handler }, seen;
    return sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &seen) == 0 &&
           seen.sa_handler == handler;
}

int main(void)
{
    scenario_set_all_handlers(set);
    return verdict();
}
