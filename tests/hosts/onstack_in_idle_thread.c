/* A thread with no alternate stack sleeps while another installs an SA_ONSTACK handler, and is then
 * woken by that signal. The handler must run on the thread's large normal stack, unwind to the
 * sleeper, and return to it with its vector registers and its mask.
 * arch: x86_64
 * threads: 5
 */
#include "host.h"
#include "unwinding.h"

#include <semaphore.h>
#include <stdint.h>
#include <string.h>

enum { LOCAL_BYTES = 1 << 20, STACK_BYTES = 2 << 20, VECTOR_BYTES = 16 * 32 };

/* Each loads the vector registers from `values`, waits for a signal under `mask`, and stores them.
 */
typedef void sleep_fn(const uint64_t *mask, uint8_t values[VECTOR_BYTES]);
sleep_fn sleep_with_xmm, sleep_with_ymm;

#define EACH_VECTOR ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15;"
#define SIGSUSPEND "mov $8, %esi; mov $130, %eax; syscall\n"
#define SLEEP_WITH(move, vector)                                  \
    "mov %rsi, %rdx;" EACH_VECTOR move " 32 * \\n(%rdx), " vector \
    "\\n; .endr\n" SIGSUSPEND EACH_VECTOR move " " vector "\\n, 32 * \\n(%rdx); .endr; ret"

ASM_FUNCTION_WITH_TABLE(sleep_with_xmm, SLEEP_WITH("movups", "%xmm"));
ASM_FUNCTION_WITH_TABLE(sleep_with_ymm, SLEEP_WITH("vmovups", "%ymm"));

static sem_t has_started;
static void *volatile wanted;
static char *stack;

HOOKED static void use_much_stack(void)
{
    volatile char locals[LOCAL_BYTES];
    for (int i = LOCAL_BYTES - 1; i >= 0; i--)
        locals[i] = 20;
    compute_for_ms(locals[0]);
}

static void on_signal(int number)
{
    stack_t alternate;
    bool is_on_normal_stack = (uintptr_t)&number - (uintptr_t)stack < STACK_BYTES;

    check("on the normal stack", is_on_normal_stack);
    check("no alternate stack", !sigaltstack(NULL, &alternate) && alternate.ss_flags == SS_DISABLE);
    check("unwound", unwinds_to(wanted));
    if (is_on_normal_stack)
        use_much_stack();
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroall");
}

static void on_signal_with_info(int number, siginfo_t *info, void *context)
{
    const char *pc = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    on_signal(number);
    check("told of the signal", info->si_signo == number && info->si_pid == getpid());
    check("told of the system call", !memcmp(pc - 2, "\x0f\x05", 2));
}

HOOKED static void *sleep_until_signal(void *unused)
{
    uint8_t before[VECTOR_BYTES], after[VECTOR_BYTES];
    sigset_t mask;

    wanted = __builtin_return_address(0);
    for (int i = 0; i < VECTOR_BYTES; i++)
        before[i] = after[i] = i % 251 + 1;
    sem_post(&has_started);
    (__builtin_cpu_supports("avx") ? sleep_with_ymm : sleep_with_xmm)(&(uint64_t){ 0 }, after);
    check("vector registers kept", !memcmp(before, after, VECTOR_BYTES));
    check("mask restored", !pthread_sigmask(SIG_BLOCK, NULL, &mask) && sigismember(&mask, SIGUSR1));
    return unused;
}

static bool wakes_properly(bool wants_info)
{
    pthread_t sleeper = start_thread_on(stack, STACK_BYTES, sleep_until_signal, NULL);

    sem_wait(&has_started);
    if (wants_info)
        set_info_handler(SIGUSR1, on_signal_with_info, SA_ONSTACK);
    else
        set_handler(SIGUSR1, on_signal, SA_ONSTACK);
    pthread_kill(sleeper, SIGUSR1);
    join_thread(sleeper);
    return !verdict();
}

int main(void)
{
    sigset_t waking;

    unwinds_to(NULL);
    stack = stack_create(STACK_BYTES);
    sem_init(&has_started, 0, 0);
    sigemptyset(&waking);
    sigaddset(&waking, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &waking, NULL);
    CHECK_IN_CHILD("without SA_SIGINFO", wakes_properly(false));
    CHECK_IN_CHILD("with SA_SIGINFO", wakes_properly(true));
    return verdict();
}
