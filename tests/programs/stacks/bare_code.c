/* Spends its time in x86-64 code with no unwind table, of the kind that its argument names. */
#include "../../support/cpu_budget.h"

#include <string.h>
#include <sys/mman.h>

#define APART __attribute__((noipa))

typedef void loop_fn(long rounds);

loop_fn kernel, framed_loop, frameless_loop;
extern const char generated_end[];

/* As in OpenBLAS, the kernel sets much of the stack aside, and has other uses for %rbp. */
__asm__(".pushsection .text\n"
        ".macro begin name; .globl \\name; .type \\name, @function; \\name:; .endm\n"
        "begin kernel\n"
        "push %rbx; push %rbp; mov %rsp, %rbx; sub $20000, %rsp; and $-4096, %rsp; mov %rdi, %rbp\n"
        "1: dec %rbp; jnz 1b\n"
        "mov %rbx, %rsp; pop %rbp; pop %rbx; ret; .size kernel, . - kernel\n"
        "begin framed_loop\n"
        "push %rbp; mov %rsp, %rbp; sub $64, %rsp; 1: dec %rdi; jnz 1b; leave; ret\n"
        "begin frameless_loop\n"
        "push %rbp; xor %ebp, %ebp; 1: dec %rdi; jnz 1b; pop %rbp; ret\n"
        "generated_end: .popsection");

/* It leaves return addresses on the stack that lead back to main as well as the true one does. */
/* NOLINTNEXTLINE(misc-no-recursion) */
APART long decoy(long depth)
{
    volatile long room[20];
    room[0] = depth ? decoy(depth - 1) : 0;
    return room[0];
}

APART void driver(void)
{
    decoy(30);
    kernel(1000000);
}

static loop_fn *volatile chosen_kernel = kernel;

APART void brief_user(long rounds)
{
    volatile long room[40];
    room[0] = rounds;
    chosen_kernel(room[0]);
}

/* As in a library that chooses its kernels by the CPU, no call says where it leads. */
APART void dispatcher(void)
{
    static loop_fn *volatile const callees[] = { brief_user, kernel };
    callees[0](1);
    callees[1](1000000);
}

APART void run_generated(loop_fn *loop)
{
    loop(1000000);
}

static loop_fn *generate(loop_fn *model)
{
    int protection = PROT_READ | PROT_WRITE | PROT_EXEC;
    void *page = mmap(NULL, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (loop_fn *)memcpy(page, (void *)model, (size_t)(generated_end - (const char *)model));
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    loop_fn *loop = generate(strcmp(kind, "framed") ? frameless_loop : framed_loop);
    for (struct cpu_budget budget = cpu_budget_of(200000000); cpu_budget_lasts(&budget);)
        if (!strcmp(kind, "kernel"))
            driver();
        else if (!strcmp(kind, "dispatched"))
            dispatcher();
        else
            run_generated(loop);
    return 0;
}
