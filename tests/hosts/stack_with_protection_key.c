/* Computes with a protection key on its stack, which also holds its thread-local storage, or on its
 * alternate stack. The kernel starts a signal handler with no access to that key.
 * arch: x86_64
 * threads: 6
 */
#include "newer_libc.h"
#include "own_code.h"

enum { STACK_BYTES = 1 << 20 };

static int key;
static char *stack;

static void put_key_on_stack(void)
{
    require("pkey_mprotect",
            !syscall(SYS_pkey_mprotect, stack, STACK_BYTES, PROT_READ | PROT_WRITE, key));
}

static unsigned access_rights(void)
{
    unsigned rights;
    __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    return rights;
}

static bool computes(void)
{
    unsigned rights = access_rights();
    return warms_up(accumulate, 1) && access_rights() == rights;
}

static void *compute(void *unused)
{
    return computes() ? stack : unused;
}

static void *put_key_and_compute(void *unused)
{
    put_key_on_stack();
    return compute(unused);
}

static bool works_on_stack(void *(*body)(void *))
{
    return join_thread(start_thread_on(stack, STACK_BYTES, body, NULL));
}

static bool starts_on_keyed_stack(void)
{
    put_key_on_stack();
    return works_on_stack(compute);
}

static bool has_keyed_alternate_stack(void)
{
    const stack_t alternate = { .ss_sp = stack, .ss_size = STACK_BYTES };
    require("sigaltstack", sigaltstack(&alternate, NULL) == 0);
    put_key_on_stack();
    return computes();
}

int main(void)
{
    key = syscall(SYS_pkey_alloc, 0, 0);
    if (key < 0)
        skip("this system has no protection keys");
    stack = stack_create(STACK_BYTES);
    CHECK_IN_CHILD("from a thread's start", starts_on_keyed_stack());
    CHECK_IN_CHILD("while a thread runs", works_on_stack(put_key_and_compute));
    CHECK_IN_CHILD("on the alternate stack", has_keyed_alternate_stack());
    return verdict();
}
