#include "random_calls.h"

#include "unit.h"

#include <alloca.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* NOLINTBEGIN(misc-no-recursion) */

enum { OTHER_STACK_BYTES = 1 << 20 };

static void (*last_callee)(void);
static unsigned calls_left, way_count;
static volatile bool is_on_signal_stack;
static volatile long sink;

static void go_on(void);

static void plainly(void)
{
    go_on();
    sink++;
}

static void by_tail_call(void)
{
    go_on();
}

static void with_every_register(void)
{
    long a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink;
    go_on();
    sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g;
}

static void with_sized_array(void)
{
    volatile char *array = alloca(1 + random_below(700));
    array[0] = 1;
    go_on();
    sink = (unsigned char)array[0];
}

static void with_large_array(void)
{
    volatile long array[700];
    array[0] = 1;
    go_on();
    sink = array[0];
}

static __attribute__((noinline)) void take_arguments(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    go_on();
    sink = va_arg(arguments, long);
    va_end(arguments);
}

/* On x86, gcc then finds the frame by an expression. */
static void realigned(void)
{
    volatile long aligned[8] __attribute__((aligned(128)));
    volatile char *array = alloca(1 + random_below(100));
    array[0] = 1;
    aligned[0] = 1;
    take_arguments(9, sink, sink, sink, sink, sink, sink, sink, sink, sink);
    sink = aligned[0] + array[0];
}

static int compare(const void *left, const void *right)
{
    go_on();
    return left < right;
}

static void through_the_c_library(void)
{
    qsort((int[]){ 1, 2 }, 2, sizeof(int), compare);
    sink++;
}

static void on_signal(int number)
{
    go_on();
    sink = number;
}

static void through_signal(int number, int flags)
{
    sigaction(number,
              &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_NODEFER | flags }, NULL);
    syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), number);
}

static void in_a_handler(void)
{
    through_signal(SIGUSR1, 0);
}

static void on_the_signal_stack(void)
{
    static char stack[OTHER_STACK_BYTES];
    bool was_on_it = is_on_signal_stack;
    sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof stack }, NULL);
    is_on_signal_stack = true;
    through_signal(SIGUSR2, was_on_it ? 0 : SA_ONSTACK);
    is_on_signal_stack = was_on_it;
}

static void in_a_context(void)
{
    ucontext_t here, there;
    void *volatile stack = allocate(1, OTHER_STACK_BYTES);
    getcontext(&there);
    there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = OTHER_STACK_BYTES };
    there.uc_link = &here;
    makecontext(&there, plainly, 0);
    swapcontext(&here, &there);
    free(stack);
}

static void (*const volatile ways[])(void) = {
    plainly,   by_tail_call,          with_every_register, with_sized_array,    with_large_array,
    realigned, through_the_c_library, in_a_handler,        on_the_signal_stack, in_a_context,
};

static __attribute__((noinline)) void go_on(void)
{
    (calls_left-- ? ways[random_below(way_count)] : last_callee)();
    sink++;
}

void random_calls_to(void (*function)(void), unsigned depth, enum call_ways kinds)
{
    static const unsigned counts[] = {
        [PLAIN_CALLS] = 7, [SIGNAL_CALLS] = 8, [CONTEXT_CALLS] = 10
    };
    last_callee = function;
    calls_left = depth;
    way_count = counts[kinds];
    go_on();
}

/* NOLINTEND(misc-no-recursion) */
