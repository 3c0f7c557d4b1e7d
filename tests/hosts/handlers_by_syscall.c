/* Resets, ignores and handles every signal through syscall(). No signal is due, so the handler
 * needs no restorer.
 * threads: 2
 */
#include "host.h"
#include "scenario.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

struct kernel_sigaction {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static bool set(int number, void (*handler)(int))
{
    struct kernel_sigaction action = { .handler = handler }, seen;
    return syscall(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask) == 0 &&
           syscall(SYS_rt_sigaction, number, NULL, &seen, sizeof seen.mask) == 0 &&
           seen.handler == handler;
}

int main(void)
{
    scenario_set_all_handlers(set);
    return verdict();
}
