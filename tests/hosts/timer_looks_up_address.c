/* Profiles itself: a timer's handler must find each tick in the hot loop at an address of the
 * program, and the loop must then go on unharmed.
 * arch: x86_64
 * threads: 1
 */
#include "own_code.h"

#include <sys/time.h>
#include <ucontext.h>

enum { TICK_US = 300, WANTED_TICKS = 100, STEPS = 100000 };

extern const uint8_t __executable_start[], __etext[];

static volatile sig_atomic_t ticks, strays;

static void on_tick(int number, siginfo_t *info, void *context)
{
    const uint8_t *pc = (uint8_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

    (void)number;
    (void)info;
    ticks += PAGE_OF(pc) == CODE_OF(accumulate);
    strays += pc < __executable_start || pc >= __etext;
}

int main(void)
{
    const struct itimerval often = { { 0, TICK_US }, { 0, TICK_US } };
    bool is_right = warms_up(accumulate, 1);

    set_info_handler(SIGALRM, on_tick, 0);
    require("setitimer", setitimer(ITIMER_REAL, &often, NULL) == 0);
    for (strays = 0; ticks + strays < WANTED_TICKS;)
        is_right &= accumulate(&(double){ 1 }, STEPS) == STEPS;
    bool has_strays = strays;
    block_all_signals();
    check("every sum was right", is_right);
    check("every tick was in the program", !has_strays);
    return verdict();
}
