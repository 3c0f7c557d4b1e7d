/* Reaches one function in the way that its argument names. Build it without frame pointers. */
#include "../common/spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define APART __attribute__((noipa))

static char other_stack[1 << 18];

APART void work(double seconds)
{
    spin(seconds);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    work(0.3);
}

APART void direct(void)
{
    work(0.4);
}

APART void outer(void)
{
    inlined(); /* the call site */
}

APART int order(const void *a, const void *b)
{
    work(0.2);
    return a < b;
}

APART void sorted(void)
{
    qsort((int[]){ 1, 2 }, 2, sizeof(int), order);
}

APART void handler(int number)
{
    work(number ? 0.1 : 0);
}

APART void signalled(int flags)
{
    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
    raise(SIGUSR1);
}

APART void four_ways(void)
{
    direct();
    outer();
    sorted();
    signalled(0);
}

APART void signal_stack(void)
{
    sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof other_stack }, NULL);
    signalled(SA_ONSTACK);
    signalled(SA_ONSTACK | SA_NODEFER);
}

APART void coroutine(void)
{
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){ .ss_sp = other_stack, .ss_size = sizeof other_stack };
    there.uc_link = &here;
    makecontext(&there, sorted, 0);
    swapcontext(&here, &there);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART void descend(int depth, void (*bottom)(void))
{
    if (depth)
        descend(depth - 1, bottom);
    else
        bottom();
}

APART void first_descent(void)
{
    descend(10000, sorted);
}

APART void second_descent(void)
{
    descend(20000, direct);
}

APART void recursion(void)
{
    first_descent();
    second_descent();
}

/* Its return address is a small number while it works. */
APART void damaged(void)
{
    void *volatile *return_slot = (void **)__builtin_frame_address(0) + 1, *saved = *return_slot;
    *return_slot = (void *)42;
    work(0.1);
    *return_slot = saved;
}

APART void *helper(void *unused)
{
    pthread_setname_np(pthread_self(), "helper");
    outer();
    return unused;
}

APART void two_threads(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, helper, NULL);
    direct();
    pthread_join(thread, NULL);
}

APART void clock_reader(void)
{
    for (struct cpu_budget budget = cpu_budget_of(200000000); cpu_budget_lasts(&budget);)
        continue;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {
        { "four_ways", four_ways },       { "signal_stack", signal_stack },
        { "coroutine", coroutine },       { "recursion", recursion },
        { "damaged", damaged },           { "two_threads", two_threads },
        { "clock_reader", clock_reader },
    };
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < sizeof ways / sizeof *ways; j++)
            if (!strcmp(argv[i], ways[j].name))
                ways[j].run();
    return 0;
}
