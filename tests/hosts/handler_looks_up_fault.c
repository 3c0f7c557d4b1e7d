/* Its handlers recover only from a fault at the instruction where they expect one, as OCaml's do.
 * They are installed in several ways, before and after the loop gets hot.
 * arch: x86_64
 * threads: 7
 */
#include "own_code.h"

#include <execinfo.h>
#include <fenv.h>
#include <setjmp.h>
#include <sys/syscall.h>

/* The handler never returns, so its restorer is not run. */
enum { HAS_RESTORER = 0x04000000 };

typedef void install_fn(int number);

/* Adds 1 / *operand. */
generated_fn add_inverses;
extern const uint8_t load[], division[];

ASM_FUNCTION_WITH_TABLE(add_inverses, "xorps %xmm0, %xmm0; mov $1, %eax; cvtsi2sd %eax, %xmm2\n"
                                      "1: movapd %xmm2, %xmm1; load: {disp8} movsd 0(%rdi), %xmm3\n"
                                      "division: divsd %xmm3, %xmm1; addsd %xmm1, %xmm0\n"
                                      "dec %rsi; jnz 1b; ret");

static sigjmp_buf recovery;

static void on_fault(int number, siginfo_t *info, void *context)
{
    const uint8_t *pc = (uint8_t *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if (number == SIGSEGV ? pc != load || info->si_addr : pc != division || info->si_addr != pc)
        _exit(1);
    siglongjmp(recovery, 1);
}

static const struct kernel_sigaction action = { (void (*)(void))on_fault,
                                                .flags = SA_SIGINFO | HAS_RESTORER };

/* After this handler's frame and the signal's comes that of the fault. */
static void on_fault_without_info(int number)
{
    void *frames[3];
    int count = backtrace(frames, 3); // NOLINT(bugprone-signal-handler): the call under test
    if (count != 3 || frames[2] != (number == SIGSEGV ? load : division))
        _exit(1);
    siglongjmp(recovery, 1);
}

static void by_signal(int number)
{
    backtrace(&(void *){ NULL }, 1); /* loads the unwinder */
    require("signal", signal(number, on_fault_without_info) != SIG_ERR);
}

static void by_sigaction(int number)
{
    set_info_handler(number, on_fault, 0);
}

static void by_syscall(int number)
{
    require("rt_sigaction", !syscall(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask));
}

static void unseen(int number)
{
    require("rt_sigaction",
            !unseen_syscall(SYS_rt_sigaction, number, (long)&action, 0, sizeof action.mask));
}

static bool recovers_from(const double *operand)
{
    feenableexcept(FE_DIVBYZERO);
    if (sigsetjmp(recovery, 1))
        return true;
    add_inverses(operand, 1);
    return false;
}

static void install_both(install_fn *install)
{
    install(SIGSEGV);
    install(SIGFPE);
}

static bool recovers(void)
{
    return recovers_from(NULL) && recovers_from(&(double){ 0 }) && steps_by(add_inverses, 1);
}

static bool recovers_if_early(install_fn *install)
{
    install_both(install);
    return warms_up(add_inverses, 1) && recovers();
}

static bool recovers_if_late(install_fn *install)
{
    bool was_right = warms_up(add_inverses, 1);
    install_both(install);
    return was_right && recovers();
}

int main(void)
{
    CHECK_IN_CHILD("sigaction", recovers_if_early(by_sigaction));
    CHECK_IN_CHILD("signal", recovers_if_early(by_signal));
    CHECK_IN_CHILD("syscall", recovers_if_early(by_syscall));
    CHECK_IN_CHILD("unseen", recovers_if_early(unseen));
    CHECK_IN_CHILD("sigaction, when hot", recovers_if_late(by_sigaction));
    CHECK_IN_CHILD("syscall, when hot", recovers_if_late(by_syscall));
    return verdict();
}
